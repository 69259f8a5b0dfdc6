package dev.turnout.worker;

import java.time.Duration;

/** A retryable failure that knows how long to wait, as from a {@code Retry-After} header. */
public class RetryLater extends RuntimeException {
  private static final Duration LONGEST = Duration.ofDays(365);

  private final Duration delay;

  public RetryLater(String reason, Duration delay) {
    super(reason);
    // Such a delay is a mistake, such as a timestamp that was read as a number of seconds.
    if (delay.compareTo(LONGEST) > 0) {
      throw new IllegalArgumentException("A retry cannot wait for over a year: " + reason);
    }
    this.delay = delay;
  }

  public Duration delay() {
    return delay;
  }
}
