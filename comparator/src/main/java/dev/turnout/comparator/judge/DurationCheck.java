package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.judge.stats.JobTypeScope;
import dev.turnout.comparator.judge.stats.RateDefinition;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.AbortLimits;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** When {@code duration} is not set, checks whether a job type takes far longer than on legacy. */
record DurationCheck(JudgedSide judged, CheckResults results) {
  private static final double MOST_TIMES = 3;

  /** A smaller difference is runtime noise, and harms no queue. */
  private static final double LEAST_GAP_MILLIS = 10;

  private static final int FEWEST = 5;
  private static final int FEWEST_IN_A_WINDOW = 20;

  void judge() {
    AbortLimits limits = judged.limits;
    if (!limits.duration().isEmpty()) {
      return;
    }
    for (JobTypeScope scope :
        judged.eachJobType(
            type ->
                !limits.jobs().containsKey(type) || limits.jobs().get(type).duration().isEmpty())) {
      RateSeries timed = scope.series(RateDefinition.of(BinCounter.TIMED, BinCounter.TIMED));
      if (timed.whole().total() >= FEWEST) {
        RateSeries.Stretch newest =
            timed.endingWith(timed.size() - 1, limits.window().toMillis(), FEWEST_IN_A_WINDOW);
        RateSeries.Stretch last = timed.endingWith(timed.size() - 1, 1, FEWEST_IN_A_WINDOW);
        Stream.of(timed.all(), newest, last)
            .distinct()
            .flatMap(stretch -> judge(scope, stretch).stream())
            .findFirst()
            .ifPresent(results::add);
      }
    }
  }

  /** The mean finds a slow tail. The geometric mean finds a slowdown that a shared tail hides. */
  private Optional<Check> judge(JobTypeScope scope, RateSeries.Stretch stretch) {
    Bin own = scope.tested().sum(stretch.from(), stretch.to());
    Bin then = scope.legacy().sum(stretch.from(), stretch.to());
    Bin legacy = then.total(BinCounter.TIMED) >= FEWEST_IN_A_WINDOW ? then : scope.reference();
    if (legacy.total(BinCounter.TIMED) < FEWEST) {
      return Optional.empty();
    }
    return compare(scope, stretch, own, legacy, BinCounter.LOG_MILLIS, Math::expm1)
        .or(() -> compare(scope, stretch, own, legacy, BinCounter.MILLIS, mean -> mean));
  }

  /** Most groups of keys must be slow, since one customer's jobs may be large on either side. */
  private Optional<Check> compare(
      JobTypeScope scope,
      RateSeries.Stretch stretch,
      Bin own,
      Bin legacy,
      BinCounter sum,
      DoubleUnaryOperator toMillis) {
    double usual = toMillis.applyAsDouble(legacy.total(sum) / legacy.total(BinCounter.TIMED));
    double most = Math.max(MOST_TIMES * usual, usual + LEAST_GAP_MILLIS);
    double[] timed = own.slots(BinCounter.TIMED);
    double[] means =
        IntStream.range(0, timed.length)
            .filter(group -> timed[group] > 0)
            .mapToDouble(group -> toMillis.applyAsDouble(own.slots(sum)[group] / timed[group]))
            .sorted()
            .toArray();
    if (means[means.length / 3] <= most) {
      return Optional.empty();
    }
    double typical = means[means.length / 2];
    // At most a third of durations exceed three times their mean, so the suggested p50 passes.
    double mean =
        Stream.of(own, scope.tested().whole())
            .mapToDouble(bin -> bin.total(BinCounter.MILLIS) / bin.total(BinCounter.TIMED))
            .max()
            .orElseThrow();
    String line = "duration: {p50: %dms}".formatted(Math.round(Math.ceil(3 * mean)));
    String detail =
        "A %s takes about %s on the %s and %s on legacy. If over three times as long is fine, write `abort.%s`."
            .formatted(
                scope.noun(),
                ReportText.millis(typical),
                judged.side.label(),
                ReportText.millis(usual),
                scope.jobType() == null
                    ? line
                    : "jobs: {" + ReportText.yaml(scope.jobType()) + ": {" + line + "}}");
    return Optional.of(
        new CheckLimit(scope.name("duration"), judged.side, most / 1000, Check.Unit.SECONDS)
            .between(stretch.from(), stretch.to(), Verdict.INCONCLUSIVE, typical / 1000, detail));
  }
}
