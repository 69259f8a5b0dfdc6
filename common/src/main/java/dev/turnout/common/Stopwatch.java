package dev.turnout.common;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Time since something last happened, by a clock that is never set. Thread-safe. */
public final class Stopwatch {
  private volatile @Nullable Long startedAt;

  public static Stopwatch started() {
    Stopwatch watch = new Stopwatch();
    watch.start();
    return watch;
  }

  public void start() {
    startedAt = System.nanoTime();
  }

  public void reset() {
    startedAt = null;
  }

  /** Runs for as long as the condition has held at each call. */
  public void runWhile(boolean condition) {
    if (!condition) {
      reset();
    } else if (startedAt == null) {
      start();
    }
  }

  /** False when it is not running. */
  public boolean isUnder(Duration limit) {
    Long start = startedAt;
    return start != null && System.nanoTime() - start < limit.toNanos();
  }

  /** False when it is not running. */
  public boolean isOver(Duration limit) {
    Long start = startedAt;
    return start != null && System.nanoTime() - start >= limit.toNanos();
  }

  /** True, and starts again, unless that happened within the period. */
  public boolean lap(Duration period) {
    if (isUnder(period)) {
      return false;
    }
    start();
    return true;
  }
}
