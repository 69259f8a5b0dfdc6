package dev.turnout.comparator.evidence;

import java.util.List;
import java.util.stream.IntStream;

/** The messages of some stretch of time, and those of them that went wrong. */
public record Spell(double all, double bad) {
  static final Spell NONE = new Spell(0, 0);

  /** Enough to have a rate. */
  static final int ENOUGH = 30;

  private static final int FEWEST_BAD = 3;

  /** A rate of bad ones that is no part of the usual, for a side that is known to do better. */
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

  /** Twice that rate, with room for chance. */
  boolean isWellAbove(double rate) {
    double expected = rate * all;
    return bad >= Math.max(FEWEST_BAD, 2 * expected + 2 * Math.sqrt(expected));
  }

  /** The part of its messages that usually fail, by its middle bin. */
  public static double usualRate(Track track) {
    return usualRate(
        IntStream.range(0, track.size()).mapToObj(i -> of(track.bin(i))).toList(), 0.5);
  }

  /** That quantile of their rates, measured so that a long outage does not pass for normal. */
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
