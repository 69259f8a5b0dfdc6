package dev.turnout.comparator.judge.failures;

import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.CheckLimit;
import dev.turnout.comparator.judge.JudgedSide;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import java.util.Optional;

/** The failure check's result when nothing stands out: a pass, if there were enough messages. */
record FailureSummary(JudgedSide judged, FailureRates failures) {

  Optional<Check> of(JobTypeScope route) {
    JobTypeScope scope = route.tested().size() == 0 ? judged.whole() : route;
    Proportion own = FailureRates.PLAIN.in(scope.tested().whole()).sum();
    Proportion legacy =
        FailureRates.PLAIN
            .in(
                scope.legacy().whole().total(BinCounter.FINISHED) >= JudgedSide.ENOUGH
                    ? scope.legacy().whole()
                    : scope.reference())
            .sum();
    boolean enough =
        judged.whole().tested().whole().total(BinCounter.FINISHED) >= JudgedSide.ENOUGH;
    boolean known = judged.whole().finishedOnLegacy() >= JudgedSide.ENOUGH / 3.0;
    boolean written =
        judged.limits.errorRate() != null
            || (route.tested().size() == 0
                && judged.eachJobType(judged::hasOwnErrorRate).size() > 0);
    CheckLimit limit = failures.limit(scope, null);
    if (enough && known) {
      double tolerated = failures.tolerance.over(legacy.rate());
      boolean over = own.rate() > tolerated;
      String detail =
          "%s (%s), against %s on legacy%s"
              .formatted(
                  failures.words(scope, own),
                  ReportText.percent(own.rate()),
                  ReportText.percent(legacy.rate()),
                  over ? "; that is not enough to show that it fails more." : ".");
      return Optional.of(
          failures.limit(scope, over ? null : tolerated).whole(Verdict.PASS, own.rate(), detail));
    }
    if (written) {
      return Optional.empty();
    }
    String unrouted =
        judged.unroutedLeftOut() == 0
            ? ""
            : " Not counted: %s that the router did not send there."
                .formatted(ReportText.count(judged.unroutedLeftOut(), "message"));
    if (own.total() == 0) {
      return Optional.of(
          limit.unknown(
              "The %s finished no messages in the period.%s"
                  .formatted(judged.side.label(), unrouted)));
    }
    String need =
        enough
            ? "legacy has finished too few to compare with. Where it gets no traffic, write `abort.error_rate`."
            : "a pass needs " + JudgedSide.ENOUGH + "." + unrouted;
    return Optional.of(
        limit.whole(Verdict.INCONCLUSIVE, own.rate(), failures.words(scope, own) + "; " + need));
  }
}
