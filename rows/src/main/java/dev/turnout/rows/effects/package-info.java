/** Compares the effects that two consumers report for the same message. */
@NullMarked
package dev.turnout.rows.effects;

import org.jspecify.annotations.NullMarked;
