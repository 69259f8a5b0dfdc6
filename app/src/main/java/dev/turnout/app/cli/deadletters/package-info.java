/** The dlq commands, which list, show and replay dead letters. */
@NullMarked
package dev.turnout.app.cli.deadletters;

import org.jspecify.annotations.NullMarked;
