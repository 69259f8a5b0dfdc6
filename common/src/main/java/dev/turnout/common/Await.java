package dev.turnout.common;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntUnaryOperator;

/**
 * Waits for a condition, with a time limit. Each method tests the condition at least once, and
 * returns whether it came true. An interrupt ends the wait and stays set.
 */
public final class Await {
  public static final Duration FOREVER = Duration.ofDays(36_500);

  private Await() {}

  /** The caller holds the monitor, and whoever changes the condition notifies it. */
  public static boolean onMonitor(Object monitor, Duration limit, BooleanSupplier condition) {
    long deadline = System.nanoTime() + limit.toNanos();
    try {
      while (!condition.getAsBoolean()) {
        long left = deadline - System.nanoTime();
        if (left <= 0) {
          return false;
        }
        TimeUnit.NANOSECONDS.timedWait(monitor, left);
      }
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  /**
   * @param pauseMillis gives the length of each pause from its number, counted from 0
   */
  public static boolean byPolling(
      Duration limit, IntUnaryOperator pauseMillis, BooleanSupplier condition) {
    Stopwatch waiting = Stopwatch.started();
    for (int pause = 0; !condition.getAsBoolean(); pause++) {
      if (waiting.isOver(limit) || Thread.currentThread().isInterrupted()) {
        return false;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(pauseMillis.applyAsInt(pause)));
    }
    return true;
  }
}
