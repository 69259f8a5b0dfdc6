package dev.turnout.brokers.sqs.routing;

import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Bounded waits on an object's monitor. */
final class MonitorWaits {
  private MonitorWaits() {}

  /** The caller holds the monitor. An interrupt ends the wait and stays set. */
  static void waitUntil(Object monitor, BooleanSupplier condition, long nanos) {
    long deadline = System.nanoTime() + nanos;
    try {
      for (long left = nanos;
          left > 0 && !condition.getAsBoolean();
          left = deadline - System.nanoTime()) {
        TimeUnit.NANOSECONDS.timedWait(monitor, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
