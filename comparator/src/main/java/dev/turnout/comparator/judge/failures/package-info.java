/** The checks that compare a side's failure rate with legacy's. */
@NullMarked
package dev.turnout.comparator.judge.failures;

import org.jspecify.annotations.NullMarked;
