package dev.turnout.rollout.deadletters;

import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.messages.Job;
import dev.turnout.messages.Side;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter or parked message of a route.
 *
 * @param side where it failed, or the side that could not take it
 */
public record RouteDeadLetter(Side side, boolean parked, DeadLetter dead, Job job) {
  /**
   * What is shown of a dead letter, apart from its payload. Null means that nothing recorded it.
   *
   * @param id identifies it in {@code turnout dlq}
   */
  public record Summary(
      String id,
      Side side,
      boolean parked,
      @Nullable Instant failedAt,
      @Nullable String jobType,
      @Nullable String messageId,
      @Nullable String key,
      @Nullable Integer attempts,
      @Nullable String reason) {}

  public Summary summary() {
    return new Summary(
        dead.id(),
        side,
        parked,
        dead.failedAt(),
        job.type(),
        job.id(),
        job.key(),
        dead.attempts(),
        dead.reason());
  }
}
