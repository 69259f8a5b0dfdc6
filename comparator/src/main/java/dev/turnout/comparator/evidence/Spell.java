package dev.turnout.comparator.evidence;

import java.util.List;
import java.util.stream.IntStream;

/** How many messages finished in some stretch of time, and how many of them failed. */
public record Spell(double all, double bad) {
  static final Spell NONE = new Spell(0, 0);

  /** The fewest messages that give a meaningful rate. */
  static final int ENOUGH = 30;

  private static final int FEWEST_BAD = 3;

  /** A failure rate this high is an outage, for a side that is known to do better at times. */
  static final double HARDLY_WORKS = 0.9;

  static Spell of(Bin bin) {
    return new Spell(bin.total(Event.FINISHED), bin.total(Event.FAILED));
  }

  Spell plus(Spell more) {
    return new Spell(all + more.all, bad + more.bad);
  }

  double badRate() {
    return all <= 0 ? 0 : bad / all;
  }

  /** Whether the failures are at least twice what that rate predicts, with room for chance. */
  boolean isWellAbove(double rate) {
    double expected = rate * all;
    return bad >= Math.max(FEWEST_BAD, 2 * expected + 2 * Math.sqrt(expected));
  }

  /** The median failure rate of the bins. */
  public static double usualRate(Track track) {
    return usualRate(
        IntStream.range(0, track.size()).mapToObj(i -> of(track.bin(i))).toList(), 0.5);
  }

  /** A quantile of the failure rates. It leaves out outages, so that a long one is not usual. */
  public static double usualRate(List<Spell> spells, double quantile) {
    boolean works = spells.stream().anyMatch(spell -> spell.all >= ENOUGH && spell.badRate() < 0.5);
    double[] rates =
        spells.stream()
            .mapToDouble(Spell::badRate)
            .filter(rate -> !works || rate < HARDLY_WORKS)
            .sorted()
            .toArray();
    return rates.length == 0 ? 0 : rates[(int) ((rates.length - 1) * quantile)];
  }
}
