package dev.turnout.common;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Delays that double after each failure, up to a limit. Only {@link #after} is thread-safe. */
public final class Backoff {
  private final long firstNanos;
  private final long longestNanos;
  private final double jitter;
  private int failures;

  /**
   * @param jitter the largest part of a delay that is taken off at random, from 0 to 1, so that
   *     processes do not all retry at once
   */
  public Backoff(Duration first, Duration longest, double jitter) {
    this.firstNanos = TimeUnit.NANOSECONDS.convert(first);
    this.longestNanos = TimeUnit.NANOSECONDS.convert(longest);
    this.jitter = jitter;
  }

  /** The delay after this many failures in a row, counted from 1. */
  public Duration after(int count) {
    double ceiling = Math.min((double) longestNanos, Math.scalb((double) firstNanos, count - 1));
    return Duration.ofNanos(
        (long) (ceiling * (1 - jitter * ThreadLocalRandom.current().nextDouble())));
  }

  /** Counts one more failure, and returns the delay that follows it. */
  public long nextNanos() {
    failures = Math.min(failures + 1, Long.SIZE);
    return after(failures).toNanos();
  }

  public boolean hasFailed() {
    return failures > 0;
  }

  public void reset() {
    failures = 0;
  }
}
