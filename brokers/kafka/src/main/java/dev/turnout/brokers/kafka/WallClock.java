package dev.turnout.brokers.kafka;

import java.util.concurrent.TimeUnit;

/**
 * Kafka's clients time their heartbeats and backoffs by the wall clock. When that is set back they
 * wait until it has caught up, so they have to be replaced.
 */
final class WallClock {
  private static final long TOLERANCE_MILLIS = 2000;

  private long furthestAhead = ahead();

  /** Since this was made, and also from a time that was itself a jump forwards. */
  boolean wasSetBack() {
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
