package dev.turnout.rollout.deadletters;

import java.time.Instant;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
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
    @Nullable Instant until)
    implements Predicate<RouteDeadLetter> {
  public static final DeadLetterFilter ALL =
      new DeadLetterFilter(Set.of(), Set.of(), null, null, null);

  @Override
  public boolean test(RouteDeadLetter letter) {
    return matches(letter, RouteDeadLetter::summary);
  }

  /** Judges by one view of the letter, so that a search cannot reveal what that view masks. */
  public boolean matches(
      RouteDeadLetter letter, Function<RouteDeadLetter, RouteDeadLetter.Summary> view) {
    return (isIn(ids, letter.dead().id()) || isIn(ids, letter.job().id()))
        && isIn(jobTypes, letter.job().type())
        && ((error == null && since == null && until == null) || failedSo(view.apply(letter)));
  }

  private boolean failedSo(RouteDeadLetter.Summary letter) {
    Instant at = letter.failedAt();
    String reason = letter.reason();
    return (error == null
            || (reason != null
                && reason.toLowerCase(Locale.ROOT).contains(error.toLowerCase(Locale.ROOT))))
        && (since == null || (at != null && !at.isBefore(since)))
        && (until == null || (at != null && !at.isAfter(until)));
  }

  private static boolean isIn(Set<String> wanted, @Nullable String value) {
    return wanted.isEmpty() || (value != null && wanted.contains(value));
  }
}
