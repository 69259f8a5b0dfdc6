package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.RouteEvidence;
import dev.turnout.comparator.report.Check;
import dev.turnout.messages.Side;
import java.util.Optional;
import java.util.stream.Stream;

/** What must hold besides, before the shadow's pairs promote a live candidate. */
public record Corroboration(RouteEvidence evidence) {
  /** From this many failures, and up to this much bunching by key, a rate is taken as it stands. */
  private static final int TELLING_FAILURES = 15;

  private static final double UNBUNCHED = 3;

  /** Pairs are only the copies that it finished, so they prove nothing while it loses others. */
  public Optional<String> doubtOfTheShadow() {
    Ruling own = new Ruling();
    new UnfinishedCheck(new Trial(evidence, Side.SHADOW, false), own, true).judge(false);
    return Stream.concat(own.checks().stream().map(Check::detail), own.doubts().stream())
        .findFirst();
  }

  /**
   * Present where the candidate's own rate is over what is to be proven. More messages end the
   * doubt, either by evening out or by showing that it is the keys that differ.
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
