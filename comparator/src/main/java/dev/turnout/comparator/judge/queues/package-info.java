/** The checks on a side's queue, its dead letters and whether messages still reach it. */
@NullMarked
package dev.turnout.comparator.judge.queues;

import org.jspecify.annotations.NullMarked;
