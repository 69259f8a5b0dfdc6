package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.report.Check;
import dev.turnout.messages.Side;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds reasons to delay a live candidate's promotion, whatever the shadow's pairs prove. */
public record Corroboration(RouteEvidence evidence) {
  /** A rate is trusted with at least this many failures, and a cluster size below the next. */
  private static final int TELLING_FAILURES = 15;

  private static final double UNBUNCHED = 3;

  /** Present while the shadow leaves copies unfinished, since pairs cover only finished ones. */
  public Optional<String> doubtOfTheShadow() {
    Ruling own = new Ruling();
    new UnfinishedCheck(new Trial(evidence, Side.SHADOW, false), own, true).judge(false);
    return Stream.concat(own.checks().stream().map(Check::detail), own.doubts().stream())
        .findFirst();
  }

  /**
   * Present while the candidate's own failure rate is above the one to be proven. More messages end
   * the doubt, by lowering the rate or by showing that a few keys cause it.
   */
  public Optional<String> doubtOfTheCandidate() {
    Trial trial = new Trial(evidence, Side.CANDIDATE, false);
    Failures failures = new Failures(trial);
    return trial.routeAndJobTypes(type -> !trial.hasOwnErrorRate(type)).stream()
        .filter(scope -> scope.jobType() == null)
        .map(scope -> scope.withTested(failures.bursts().takenFrom(scope.tested())))
        .flatMap(scope -> overTheMargin(scope, failures).stream())
        .findFirst();
  }

  private static Optional<String> overTheMargin(Scope scope, Failures failures) {
    if (scope.series(Failures.UNEXPECTED).whole().bad() < TELLING_FAILURES) {
      return Optional.empty();
    }
    return Optional.of(failures.throughout(scope))
        .filter(step -> step.cluster() < UNBUNCHED)
        .filter(step -> step.tested().rate() > step.tolerated() + scope.limits().margin())
        .map(step -> failures.undecided(scope, step).detail());
  }
}
