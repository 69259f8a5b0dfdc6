package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.evidence.FailureCount;
import dev.turnout.comparator.evidence.bins.AgeHistogram;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import java.util.stream.IntStream;

/**
 * Estimates legacy's rate for a stretch when one side lags behind the other. A shared outage hits
 * the slower side on earlier messages, so legacy's neighbouring bins count too.
 */
final class LagAdjustment {
  private static final int MOST_BINS = 20;

  private final RateSeries tested;
  private final RateSeries legacy;
  private final RateSeries.Stretch stretch;
  private final long width;

  /** How many bins the tested side lags; the next field is the same for legacy. */
  private final int ahead;

  private final int behind;

  LagAdjustment(RateSeries tested, RateSeries legacy, RateSeries.Stretch stretch) {
    this.tested = tested;
    this.legacy = legacy;
    this.stretch = stretch;
    width = tested.width();
    ahead = bins(tested.sequence, stretch.from(), stretch.to());
    behind = bins(legacy.sequence, stretch.from() - MOST_BINS * width, stretch.to());
  }

  private int bins(BinSequence sequence, long from, long to) {
    return (int)
        Math.min(
            MOST_BINS,
            1 + AgeHistogram.quantile(sequence.slots(BinCounter.HEARD, from, to), 0.98) / width);
  }

  /** The higher of legacy's rate at its worst offset, and its rate with nearby excess added. */
  double legacyRate() {
    double usual = usualRate();
    double nearby =
        unusual(stretch.from() - behind * width, stretch.from(), usual)
            + unusual(stretch.to(), stretch.to() + ahead * width, usual);
    return Math.max(
        Math.min(1, rateAt(0) + nearby / stretch.sample().total()),
        IntStream.rangeClosed(-behind, ahead).mapToDouble(this::rateAt).max().orElseThrow());
  }

  /** Legacy's rate, shifted by some bins. Weighted per bin, since the share may have changed. */
  private double rateAt(int offset) {
    Proportion expected = Proportion.NONE;
    for (int i = tested.sequence.indexOf(stretch.from());
        i < tested.sequence.indexOf(stretch.to());
        i++) {
      long start = tested.sequence.start(i);
      Proportion moved = legacy.between(start + offset * width, start + (offset + 1) * width);
      // A nearly empty bin, such as the newest, must not count as much as a full one.
      double size = Math.max(moved.total(), legacy.between(start, start + 1).total() / 2);
      if (size > 0) {
        double own = tested.of(i, i + 1).total();
        expected = expected.plus(new Proportion(own * moved.bad() / size, own));
      }
    }
    return expected.rate();
  }

  private double usualRate() {
    return FailureCount.usualRate(
        IntStream.range(0, legacy.size())
            .mapToObj(i -> legacy.of(i, i + 1))
            .map(bin -> new FailureCount(bin.total(), bin.bad()))
            .toList(),
        0.5);
  }

  /** Legacy's bad messages beyond the usual, scaled to the tested side's traffic around then. */
  private double unusual(long from, long to, double usual) {
    double beyond = 0;
    for (int i = legacy.sequence.indexOf(from); i < legacy.sequence.indexOf(to); i++) {
      Proportion bin = legacy.of(i, i + 1);
      beyond += Math.max(0, bin.bad() - usual * bin.total());
    }
    return beyond == 0
        ? 0
        : beyond
            * tested.between(from - width, to + width).total()
            / legacy.between(from - width, to + width).total();
  }
}
