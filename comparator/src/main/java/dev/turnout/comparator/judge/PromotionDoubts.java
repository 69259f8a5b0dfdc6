package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.judge.failures.FailureRates;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.report.Check;
import dev.turnout.messages.Side;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds reasons to delay a live candidate's promotion, whatever the shadow's pairs prove. */
public record PromotionDoubts(RouteEvidence evidence) {
  /** A rate is trusted with at least this many failures, and a cluster size below the next. */
  private static final int TELLING_FAILURES = 15;

  private static final double UNBUNCHED = 3;

  /** Present while the shadow leaves copies unfinished or attempts unreported, which pairs miss. */
  public Optional<String> doubtOfTheShadow() {
    CheckResults own = new CheckResults();
    JudgedSide shadow = new JudgedSide(evidence, Side.SHADOW, false);
    new UnfinishedCheck(shadow, own, true).judge(false);
    new AttemptGaps(shadow).doubt().ifPresent(own::add);
    return Stream.concat(own.checks().stream().map(Check::detail), own.doubts().stream())
        .findFirst();
  }

  /**
   * Present while the candidate's own failure rate is above the one to be proven. More messages end
   * the doubt, by lowering the rate or by showing that a few keys cause it.
   */
  public Optional<String> doubtOfTheCandidate() {
    JudgedSide judged = new JudgedSide(evidence, Side.CANDIDATE, false);
    FailureRates failures = new FailureRates(judged);
    return judged.routeAndJobTypes(type -> !judged.hasOwnErrorRate(type)).stream()
        .filter(scope -> scope.jobType() == null)
        .map(scope -> scope.withTested(failures.bursts().removedFrom(scope.tested())))
        .flatMap(scope -> overTheMargin(scope, failures).stream())
        .findFirst();
  }

  private static Optional<String> overTheMargin(JobTypeScope scope, FailureRates failures) {
    if (scope.series(FailureRates.UNEXPECTED).whole().bad() < TELLING_FAILURES) {
      return Optional.empty();
    }
    return Optional.of(failures.throughout(scope))
        .filter(step -> step.cluster() < UNBUNCHED)
        .filter(step -> step.tested().rate() > step.tolerated() + scope.limits().margin())
        .map(step -> failures.undecided(scope, step).detail());
  }
}
