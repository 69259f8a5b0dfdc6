package dev.turnout.rollout.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.messages.Job;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.ReportedFailures.Failure;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A dead letter or parked message of a route.
 *
 * @param edition of its box, which changes whenever Turnout removes a letter from it
 * @param reported finds its consumer's outcome, which is slow, so only what needs it asks
 */
public record RouteDeadLetter(
    Letterbox box, long edition, DeadLetter dead, Job job, Supplier<Optional<Failure>> reported) {
  private static final Pattern ERROR_CLASS =
      Pattern.compile("[A-Za-z_\\\\][\\w\\\\.$]*+(?:::\\w++)*+(?=:| in |\\R|$)");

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

  public boolean parked() {
    return box.parked();
  }

  /** What the broker recorded, with the gaps filled from the consumer's outcome. */
  public Summary summary() {
    return summary(job.key(), dead.reason());
  }

  /** Without the key, and without an exception's message, which often quotes the payload. */
  public Summary masked() {
    String reason = dead.reason();
    if (reason == null || dead.byBroker()) {
      return summary(null, reason);
    }
    Matcher errorClass = ERROR_CLASS.matcher(reason.strip());
    return summary(null, errorClass.lookingAt() ? errorClass.group() : "(masked)");
  }

  private Summary summary(@Nullable String key, @Nullable String recorded) {
    boolean explained = recorded != null && !dead.byBroker();
    Failure failure = explained && dead.failedAt() != null ? null : reported.get().orElse(null);
    Instant failedAt = dead.failedAt();
    Integer attempts = dead.attempts();
    String reason = recorded;
    if (failure != null) {
      if (failedAt == null) {
        failedAt = failure.time();
      }
      if (attempts == null && failure.attempt() > 0) {
        attempts = failure.attempt();
      }
      if (!explained && failure.errorType() != null) {
        reason = failure.errorType() + (recorded == null ? "" : " (" + recorded + ")");
      }
    }
    return new Summary(
        dead.id(), box.side(), parked(), failedAt, job.type(), job.id(), key, attempts, reason);
  }

  /**
   * Finds this letter in a later pass, unless its box has had a replay or deletion since. After
   * one, the same id and bytes may be a twin that has moved up, or the letter's next failure.
   */
  public String fingerprint() {
    String facts =
        "%s %d %s %s %s"
            .formatted(
                box,
                edition,
                dead.id(),
                dead.failedAt(),
                UUID.nameUUIDFromBytes(dead.message().body()));
    return UUID.nameUUIDFromBytes(facts.getBytes(UTF_8)).toString();
  }
}
