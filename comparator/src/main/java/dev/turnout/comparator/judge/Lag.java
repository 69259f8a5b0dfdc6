package dev.turnout.comparator.judge;

import dev.turnout.comparator.evidence.Ages;
import dev.turnout.comparator.evidence.Event;
import dev.turnout.comparator.evidence.Spell;
import dev.turnout.comparator.evidence.Track;
import java.util.stream.IntStream;

/**
 * Estimates legacy's rate for a stretch when one side lags behind the other. A shared outage hits
 * the slower side on earlier messages, so legacy's neighbouring bins count too.
 */
final class Lag {
  private static final int MOST_BINS = 20;

  private final Series tested;
  private final Series legacy;
  private final Series.Stretch stretch;
  private final long width;

  /** How many bins the tested side lags; the next field is the same for legacy. */
  private final int ahead;

  private final int behind;

  Lag(Series tested, Series legacy, Series.Stretch stretch) {
    this.tested = tested;
    this.legacy = legacy;
    this.stretch = stretch;
    width = tested.width();
    ahead = bins(tested.track, stretch.from(), stretch.to());
    behind = bins(legacy.track, stretch.from() - MOST_BINS * width, stretch.to());
  }

  private int bins(Track track, long from, long to) {
    return (int)
        Math.min(MOST_BINS, 1 + Ages.quantile(track.slots(Event.HEARD, from, to), 0.98) / width);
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
    Sample expected = Sample.NONE;
    for (int i = tested.track.indexOf(stretch.from());
        i < tested.track.indexOf(stretch.to());
        i++) {
      long start = tested.track.start(i);
      Sample moved = legacy.between(start + offset * width, start + (offset + 1) * width);
      // A nearly empty bin, such as the newest, must not count as much as a full one.
      double size = Math.max(moved.total(), legacy.between(start, start + 1).total() / 2);
      if (size > 0) {
        double own = tested.of(i, i + 1).total();
        expected = expected.plus(new Sample(own * moved.bad() / size, own));
      }
    }
    return expected.rate();
  }

  private double usualRate() {
    return Spell.usualRate(
        IntStream.range(0, legacy.size())
            .mapToObj(i -> legacy.of(i, i + 1))
            .map(bin -> new Spell(bin.total(), bin.bad()))
            .toList(),
        0.5);
  }

  /** Legacy's bad messages beyond the usual, scaled to the tested side's traffic around then. */
  private double unusual(long from, long to, double usual) {
    double beyond = 0;
    for (int i = legacy.track.indexOf(from); i < legacy.track.indexOf(to); i++) {
      Sample bin = legacy.of(i, i + 1);
      beyond += Math.max(0, bin.bad() - usual * bin.total());
    }
    return beyond == 0
        ? 0
        : beyond
            * tested.between(from - width, to + width).total()
            / legacy.between(from - width, to + width).total();
  }
}
