/** Chooses what is compared: opens both sides, pairs their columns and filters rows by key. */
@NullMarked
package dev.turnout.rows.selection;

import org.jspecify.annotations.NullMarked;
