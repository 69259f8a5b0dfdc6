package dev.turnout.router;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Growing retry delays with jitter, so that routers do not all retry at the same moment. */
final class RouterBackoff {
  private static final long FIRST_NANOS = Duration.ofMillis(50).toNanos();

  private final long longestNanos;
  private long ceilingNanos = FIRST_NANOS;

  RouterBackoff(Duration longest) {
    longestNanos = longest.toNanos();
  }

  long nextNanos() {
    long pause = ThreadLocalRandom.current().nextLong(ceilingNanos / 2, ceilingNanos);
    ceilingNanos = Math.min(longestNanos, ceilingNanos * 2);
    return pause;
  }

  void reset() {
    ceilingNanos = FIRST_NANOS;
  }
}
