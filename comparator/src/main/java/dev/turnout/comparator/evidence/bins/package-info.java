/** Counts of messages in bins of routing time, which the checks read. */
@NullMarked
package dev.turnout.comparator.evidence.bins;

import org.jspecify.annotations.NullMarked;
