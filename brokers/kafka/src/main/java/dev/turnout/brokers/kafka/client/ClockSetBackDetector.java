package dev.turnout.brokers.kafka.client;

import java.util.concurrent.TimeUnit;

/**
 * Detects that the wall clock was set back. Kafka's clients time heartbeats and backoffs by it and
 * would wait until it had caught up, so they have to be replaced.
 */
public final class ClockSetBackDetector {
  private static final long TOLERANCE_MILLIS = 2000;

  private long furthestAhead = ahead();

  /** Whether the clock was set back since this object was made, even to undo a jump forwards. */
  public boolean wasSetBack() {
    furthestAhead = Math.max(furthestAhead, ahead());
    // The clocks are read in such an order that a pause in between never looks like a step back.
    long steady = steadyMillis();
    return System.currentTimeMillis() - steady < furthestAhead - TOLERANCE_MILLIS;
  }

  private static long ahead() {
    return System.currentTimeMillis() - steadyMillis();
  }

  private static long steadyMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
