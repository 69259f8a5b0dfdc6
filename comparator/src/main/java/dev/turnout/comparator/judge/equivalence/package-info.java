/** The checks that compare the new consumer's outcomes, effects and rows with legacy's. */
@NullMarked
package dev.turnout.comparator.judge.equivalence;

import org.jspecify.annotations.NullMarked;
