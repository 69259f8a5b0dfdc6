/** Pairs the two sides' rows or effects, and counts the differences. */
@NullMarked
package dev.turnout.rows.pairing;

import org.jspecify.annotations.NullMarked;
