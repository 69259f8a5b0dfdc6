package dev.turnout.worker.settings;

import dev.failsafe.Execution;
import dev.failsafe.RetryPolicy;
import java.time.Duration;

/** Full jitter: a delay is uniform from zero to a ceiling, which doubles up to a cap. */
public final class RetryBackoff {
  private static final int DOUBLINGS = 48;

  private final RetryPolicy<Object> policy;

  public RetryBackoff(Duration first, Duration cap) {
    // Failsafe spreads a delay to both sides, so it is given half of each ceiling. It also wants a
    // cap above the first delay.
    policy =
        RetryPolicy.builder()
            .withMaxAttempts(-1)
            .handleResult(false)
            .withBackoff(first.dividedBy(2), cap.dividedBy(2).plusNanos(1))
            .withJitter(1.0)
            .build();
  }

  public Duration after(int failures) {
    Execution<Object> execution = Execution.of(policy);
    for (int i = 0; i < Math.min(failures, DOUBLINGS); i++) {
      execution.recordResult(false);
    }
    return execution.getDelay();
  }
}
