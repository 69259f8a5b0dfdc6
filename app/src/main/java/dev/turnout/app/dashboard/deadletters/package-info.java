/** The dashboard's pages that list, show and replay dead letters. */
@NullMarked
package dev.turnout.app.dashboard.deadletters;

import org.jspecify.annotations.NullMarked;
