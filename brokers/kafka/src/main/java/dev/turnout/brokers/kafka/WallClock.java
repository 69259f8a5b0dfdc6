package dev.turnout.brokers.kafka;

import java.util.concurrent.TimeUnit;

/**
 * Kafka's clients time their heartbeats and backoffs by the wall clock. When that is set back they
 * wait until it has caught up, so they have to be replaced.
 */
final class WallClock {
  private static final long TOLERANCE_MILLIS = 2000;

  // The two clocks are read in such an order that a pause in between never looks like a step back.
  private final long offset = System.currentTimeMillis() - steadyMillis();

  /** Since this was made. */
  boolean wasSetBack() {
    long steady = steadyMillis();
    return System.currentTimeMillis() - steady < offset - TOLERANCE_MILLIS;
  }

  private static long steadyMillis() {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime());
  }
}
