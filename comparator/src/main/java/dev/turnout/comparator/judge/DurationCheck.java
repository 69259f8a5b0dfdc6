package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Bin;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.report.Words;
import dev.turnout.config.AbortLimits;
import java.util.Optional;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** When {@code duration} is not set, checks whether a job type takes far longer than on legacy. */
record DurationCheck(Trial trial, Ruling ruling) {
  private static final double MOST_TIMES = 3;

  /** A smaller difference is runtime noise, and harms no queue. */
  private static final double LEAST_GAP_MILLIS = 10;

  private static final int FEWEST = 5;
  private static final int FEWEST_IN_A_WINDOW = 20;

  void judge() {
    AbortLimits limits = trial.limits;
    if (!limits.duration().isEmpty()) {
      return;
    }
    for (Scope scope :
        trial.eachJobType(
            type ->
                !limits.jobs().containsKey(type) || limits.jobs().get(type).duration().isEmpty())) {
      Series timed = scope.series(Rate.of(Event.TIMED, Event.TIMED));
      if (timed.whole().total() >= FEWEST) {
        Series.Stretch newest =
            timed.endingWith(timed.size() - 1, limits.window().toMillis(), FEWEST_IN_A_WINDOW);
        Series.Stretch last = timed.endingWith(timed.size() - 1, 1, FEWEST_IN_A_WINDOW);
        Stream.of(timed.all(), newest, last)
            .distinct()
            .flatMap(stretch -> judge(scope, stretch).stream())
            .findFirst()
            .ifPresent(ruling::add);
      }
    }
  }

  /** The mean finds a slow tail. The geometric mean finds a slowdown that a shared tail hides. */
  private Optional<Check> judge(Scope scope, Series.Stretch stretch) {
    Bin own = scope.tested().sum(stretch.from(), stretch.to());
    Bin then = scope.legacy().sum(stretch.from(), stretch.to());
    Bin legacy = then.total(Event.TIMED) >= FEWEST_IN_A_WINDOW ? then : scope.reference();
    if (legacy.total(Event.TIMED) < FEWEST) {
      return Optional.empty();
    }
    return compare(scope, stretch, own, legacy, Event.LOG_MILLIS, Math::expm1)
        .or(() -> compare(scope, stretch, own, legacy, Event.MILLIS, mean -> mean));
  }

  /** Most groups of keys must be slow, since one customer's jobs may be large on either side. */
  private Optional<Check> compare(
      Scope scope,
      Series.Stretch stretch,
      Bin own,
      Bin legacy,
      Event sum,
      DoubleUnaryOperator toMillis) {
    double usual = toMillis.applyAsDouble(legacy.total(sum) / legacy.total(Event.TIMED));
    double most = Math.max(MOST_TIMES * usual, usual + LEAST_GAP_MILLIS);
    double[] timed = own.slots(Event.TIMED);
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
            .mapToDouble(bin -> bin.total(Event.MILLIS) / bin.total(Event.TIMED))
            .max()
            .orElseThrow();
    String line = "duration: {p50: %dms}".formatted(Math.round(Math.ceil(3 * mean)));
    String detail =
        "A %s takes about %s on the %s and %s on legacy. If over three times as long is fine, write `abort.%s`."
            .formatted(
                scope.noun(),
                Words.millis(typical),
                trial.side.label(),
                Words.millis(usual),
                scope.jobType() == null
                    ? line
                    : "jobs: {" + Words.yaml(scope.jobType()) + ": {" + line + "}}");
    return Optional.of(
        new Limit(scope.name("duration"), trial.side, most / 1000, Check.Unit.SECONDS)
            .between(stretch.from(), stretch.to(), Verdict.INCONCLUSIVE, typical / 1000, detail));
  }
}
