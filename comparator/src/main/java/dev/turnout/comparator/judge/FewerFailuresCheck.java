package dev.turnout.comparator.judge;

import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;

/**
 * Flags a consumer that fails far less than legacy, since it may skip a validation. It may also
 * just be better, so this check never aborts.
 */
record FewerFailuresCheck(Trial trial, Failures failures, Ruling ruling) {

  void judge(Scope scope) {
    double accepted = Trial.rate(trial.limits.outcomeMismatch());
    Rate succeeded = Failures.ORDINARY_KEYS.inverted();
    Excess.lately(scope, succeeded, succeeded, new Excess.Tolerance(1, accepted, 1, true))
        .ifPresent(found -> weigh(scope, found, accepted));
  }

  private void weigh(Scope scope, Excess.Finding successes, double accepted) {
    Sample own =
        new Sample(
            successes.tested().total() - successes.tested().bad(), successes.tested().total());
    double onLegacy = 1 - successes.legacy().rate();
    if (own.rate() < onLegacy / 2 && onLegacy - own.rate() > trial.limits.margin() + accepted) {
      String detail =
          "%s (%s), against %s on legacy, so it may let through what legacy refuses. If it is simply better, write `abort.outcome_mismatch: %s`."
              .formatted(
                  failures.words(scope, own),
                  Words.percent(own.rate()),
                  Words.percent(onLegacy),
                  Trial.roundedUp(onLegacy - own.rate()));
      Series.Stretch stretch =
          new Series.Stretch(successes.stretch().from(), successes.stretch().to(), own);
      ruling.suspect(
          scope.limit("fewer_failures", null).in(stretch, Verdict.INCONCLUSIVE, detail),
          successes.surprise());
    }
  }
}
