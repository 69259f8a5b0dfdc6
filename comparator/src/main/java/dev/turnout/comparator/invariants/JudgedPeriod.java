package dev.turnout.comparator.invariants;

/**
 * The period that a check is about, in epoch milliseconds.
 *
 * @param to {@link Long#MAX_VALUE} when it runs up to now
 */
record JudgedPeriod(long from, long to, long now) {}
