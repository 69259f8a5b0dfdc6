package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.judge.CheckResults;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.ExcessFinder;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;

/**
 * Flags a consumer that fails far less than legacy, since it may skip a validation. It may also
 * just be better, so this check never aborts.
 */
record FewerFailuresCheck(JudgedSide judged, FailureRates failures, CheckResults results) {

  void judge(JobTypeScope scope) {
    double accepted = JudgedSide.rate(judged.limits.outcomeMismatch());
    RateDefinition succeeded = FailureRates.ORDINARY_KEYS.inverted();
    ExcessFinder.lately(
            scope, succeeded, succeeded, new ExcessFinder.Tolerance(1, accepted, 1, true))
        .ifPresent(found -> weigh(scope, found, accepted));
  }

  private void weigh(JobTypeScope scope, ExcessFinder.Finding successes, double accepted) {
    Proportion own =
        new Proportion(
            successes.tested().total() - successes.tested().bad(), successes.tested().total());
    double onLegacy = 1 - successes.legacy().rate();
    if (own.rate() < onLegacy / 2 && onLegacy - own.rate() > judged.limits.margin() + accepted) {
      String detail =
          "%s (%s), against %s on legacy, so it may let through what legacy refuses. If it is simply better, write `abort.outcome_mismatch: %s`."
              .formatted(
                  failures.words(scope, own),
                  ReportText.percent(own.rate()),
                  ReportText.percent(onLegacy),
                  JudgedSide.roundedUp(onLegacy - own.rate()));
      RateSeries.Stretch stretch =
          new RateSeries.Stretch(successes.stretch().from(), successes.stretch().to(), own);
      results.addSuspicion(
          scope.limit("fewer_failures", null).in(stretch, Verdict.INCONCLUSIVE, detail),
          successes.significance());
    }
  }
}
