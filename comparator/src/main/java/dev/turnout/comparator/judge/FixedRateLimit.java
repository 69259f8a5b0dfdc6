package dev.turnout.comparator.judge;

import dev.turnout.comparator.judge.stats.Proportion;
import dev.turnout.comparator.judge.stats.RateSeries;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Judges a rate against a fixed limit, in the worst window.
 *
 * @param describe puts counts into words, such as "3 of 200 messages failed on the shadow"
 * @param sampled whether the counts may be the guard's estimates
 */
public record FixedRateLimit(
    CheckLimit limit, BigDecimal rate, Function<Proportion, String> describe, boolean sampled) {
  public static final int ENOUGH_TO_ABORT = 10;

  /** The count that a pass needs: if none of them is bad, a higher rate is ruled out at 95%. */
  public static long needed(BigDecimal rate) {
    return rate.signum() == 0
        ? Long.MAX_VALUE
        : BigDecimal.valueOf(3)
            .divide(rate, 0, RoundingMode.CEILING)
            .min(BigDecimal.valueOf(Long.MAX_VALUE))
            .longValue();
  }

  /** Each window, each window extended back until it has enough for a pass, and the period. */
  private Stream<RateSeries.Stretch> stretches(RateSeries series, Duration window) {
    long needed = needed(rate);
    return Stream.concat(
        IntStream.range(0, series.size())
            .boxed()
            .flatMap(
                end ->
                    Stream.of(
                        series.endingWith(end, window.toMillis(), 0),
                        // One bin more, since a window seldom starts where a bin does.
                        series.endingWith(end, window.toMillis() + series.width(), 0),
                        series.endingWith(end, window.toMillis(), (double) needed))),
        Stream.of(series.all()));
  }

  /** The worst stretch that is over the limit, on enough evidence. */
  public Optional<RateSeries.Stretch> breach(RateSeries series, Duration window) {
    return series.whole().bad() < ENOUGH_TO_ABORT
        ? Optional.empty()
        : stretches(series, window)
            .filter(one -> one.sample().bad() >= ENOUGH_TO_ABORT && one.sample().above(rate))
            .filter(
                one ->
                    !sampled
                        || one.sample().bad()
                            >= ENOUGH_TO_ABORT * series.weight(one.from(), one.to()))
            .max(
                Comparator.<RateSeries.Stretch>comparingDouble(one -> one.sample().rate())
                    .thenComparingDouble(one -> one.sample().total()));
  }

  public Check abort(RateSeries.Stretch breach, String more) {
    return limit.in(breach, Verdict.ABORT, words(breach) + ", above " + limit.shown() + "." + more);
  }

  /** The check for a series that is not empty and has no {@link #breach}. */
  public Check within(RateSeries series, Duration window) {
    RateSeries.Stretch all = series.all();
    long needed = needed(rate);
    RateSeries.Stretch newest =
        series.endingWith(series.size() - 1, window.toMillis(), (double) needed);
    for (RateSeries.Stretch one : List.of(newest, all)) {
      if (one.sample().above(rate)) {
        return limit.in(
            one,
            Verdict.INCONCLUSIVE,
            "%s, above %s, but an abort needs %d."
                .formatted(words(one), limit.shown(), ENOUGH_TO_ABORT));
      }
    }
    if (all.sample().total() < needed) {
      String need =
          rate.signum() == 0
              ? "no sample can prove a limit of 0%"
              : "a pass needs " + ReportText.number(needed);
      return limit.in(all, Verdict.INCONCLUSIVE, words(all) + "; " + need + ".");
    }
    RateSeries.Stretch worst =
        all.sample().bad() == 0
            ? all
            : stretches(series, window)
                .filter(one -> one.sample().total() >= needed && !one.sample().above(rate))
                .max(Comparator.comparingDouble(one -> one.sample().rate()))
                .orElse(all);
    return limit.in(
        worst, Verdict.PASS, words(worst) + (worst.equals(all) ? "." : " in the worst window."));
  }

  private String words(RateSeries.Stretch stretch) {
    return describe.apply(stretch.sample())
        + " ("
        + ReportText.percent(stretch.sample().rate())
        + ")";
  }
}
