package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import java.util.Optional;

/** The failure check's result when nothing stands out: a pass, if there were enough messages. */
record FailureSummary(Trial trial, Failures failures) {

  Optional<Check> of(Scope route) {
    Scope scope = route.tested().size() == 0 ? trial.whole() : route;
    Sample own = Failures.PLAIN.in(scope.tested().whole()).sum();
    Sample legacy =
        Failures.PLAIN
            .in(
                scope.legacy().whole().total(Event.FINISHED) >= Trial.ENOUGH
                    ? scope.legacy().whole()
                    : scope.reference())
            .sum();
    boolean enough = trial.whole().tested().whole().total(Event.FINISHED) >= Trial.ENOUGH;
    boolean known = trial.whole().finishedOnLegacy() >= Trial.ENOUGH / 3.0;
    boolean written =
        trial.limits.errorRate() != null
            || (route.tested().size() == 0 && trial.eachJobType(trial::hasOwnErrorRate).size() > 0);
    Limit limit = failures.limit(scope, null);
    if (enough && known) {
      double tolerated = failures.tolerance.over(legacy.rate());
      boolean over = own.rate() > tolerated;
      String detail =
          "%s (%s), against %s on legacy%s"
              .formatted(
                  failures.words(scope, own),
                  Words.percent(own.rate()),
                  Words.percent(legacy.rate()),
                  over ? "; that is not enough to show that it fails more." : ".");
      return Optional.of(
          failures.limit(scope, over ? null : tolerated).whole(Verdict.PASS, own.rate(), detail));
    }
    if (written) {
      return Optional.empty();
    }
    String strays =
        trial.straysLeftOut() == 0
            ? ""
            : " Not counted: %s that the router did not send there."
                .formatted(Words.count(trial.straysLeftOut(), "message"));
    if (own.total() == 0) {
      return Optional.of(
          limit.unknown(
              "The %s finished no messages in the period.%s"
                  .formatted(trial.side.label(), strays)));
    }
    String need =
        enough
            ? "legacy has finished too few to compare with. Where it gets no traffic, write `abort.error_rate`."
            : "a pass needs " + Trial.ENOUGH + "." + strays;
    return Optional.of(
        limit.whole(Verdict.INCONCLUSIVE, own.rate(), failures.words(scope, own) + "; " + need));
  }
}
