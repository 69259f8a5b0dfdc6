package dev.turnout.rollout.deadletters;

import dev.turnout.brokers.deadletters.DeadLetter;
import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Selects dead letters. An empty set or a null matches all. A dead letter that lacks a field
 * matches no condition on that field.
 *
 * @param ids of dead letters or of messages
 * @param error a part of the reason, ignoring case
 */
public record DeadLetterFilter(
    Set<String> ids,
    Set<String> jobTypes,
    @Nullable String error,
    @Nullable Instant since,
    @Nullable Instant until) {
  public static final DeadLetterFilter ALL =
      new DeadLetterFilter(Set.of(), Set.of(), null, null, null);

  boolean matches(RouteDeadLetter letter) {
    DeadLetter dead = letter.dead();
    Instant at = dead.failedAt();
    String reason = dead.reason();
    return (isIn(ids, dead.id()) || isIn(ids, letter.job().id()))
        && isIn(jobTypes, letter.job().type())
        && (error == null
            || (reason != null
                && reason.toLowerCase(Locale.ROOT).contains(error.toLowerCase(Locale.ROOT))))
        && (since == null || (at != null && !at.isBefore(since)))
        && (until == null || (at != null && !at.isAfter(until)));
  }

  private static boolean isIn(Set<String> wanted, @Nullable String value) {
    return wanted.isEmpty() || (value != null && wanted.contains(value));
  }
}
