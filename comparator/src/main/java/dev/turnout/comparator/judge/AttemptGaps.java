package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Finds a side that has reported no line for too many of its attempts, any of which may have been
 * slow or had effects. It never aborts, since a message that a worker gave back unstarted leaves
 * the same gap on some brokers.
 */
record AttemptGaps(JudgedSide judged) {
  private static final double TOLERATED = 0.01;

  /** The factor allowed on legacy's rate, so that chance does not tell two equal sides apart. */
  private static final double RATIO = 1.5;

  /** Otherwise one killed worker would hold a plan until a rare job type had run 100 times. */
  private static final int FEWEST_OF_A_TYPE = 5;

  Optional<Check> doubt() {
    return Stream.concat(Stream.of(judged.whole()), judged.eachJobType(type -> true).stream())
        .flatMap(scope -> doubt(scope).stream())
        .findFirst();
  }

  private Optional<Check> doubt(JobTypeScope scope) {
    Proportion gaps = in(scope.tested().whole());
    double most =
        Math.max(TOLERATED, JudgedSide.rate(judged.limits.effectMismatch()))
            + RATIO * steadyOnLegacy(scope);
    if (!gaps.above(BigDecimal.valueOf(most))
        || (scope.jobType() != null && gaps.bad() < FEWEST_OF_A_TYPE)) {
      return Optional.empty();
    }
    return Optional.of(
        new CheckLimit("missing", judged.side, most, Check.Unit.FRACTION)
            .whole(
                Verdict.INCONCLUSIVE,
                gaps.rate(),
                "%s skip a number in `attempt` on the %s side, so lines are lost that may hide effects or slow attempts. If those attempts never ran, write `abort.effect_mismatch: %s`."
                    .formatted(
                        gaps.of(scope.noun()),
                        judged.side.label(),
                        JudgedSide.roundedUp(gaps.rate()))));
  }

  /**
   * Gaps that legacy has all the time come from how the route numbers attempts. A burst excuses
   * nothing, since an outage of the router costs both sides their lines.
   */
  private static double steadyOnLegacy(JobTypeScope scope) {
    BinSequence legacy = scope.legacy();
    if (legacy.size() < 2) {
      return in(scope.reference()).rate();
    }
    long middle = legacy.start(legacy.size() / 2);
    return Stream.of(legacy.sum(legacy.start(0), middle), legacy.sum(middle, Long.MAX_VALUE))
        .map(AttemptGaps::in)
        .filter(half -> half.total() > 0)
        .mapToDouble(Proportion::rate)
        .min()
        .orElse(0);
  }

  static Proportion in(Bin bin) {
    return Proportion.in(bin, BinCounter.ATTEMPT_GAPS, BinCounter.FINISHED);
  }
}
