package dev.turnout.comparator.evidence;

import java.util.List;

/** The messages or attempts of some stretch of time, and those of them that went wrong. */
public record Spell(double all, double bad) {
  static final Spell NONE = new Spell(0, 0);

  /** Enough to have a rate. */
  static final int ENOUGH = 30;

  /** A spell this much worse than the best is no part of the usual, however many there are. */
  private static final double FAR_WORSE = 0.4;

  Spell plus(Spell more) {
    return new Spell(all + more.all, bad + more.bad);
  }

  double badRate() {
    return all <= 0 ? 0 : bad / all;
  }

  /** That quantile of their rates, measured so that a long outage does not pass for normal. */
  public static double usualRate(List<Spell> spells, double quantile) {
    double best =
        spells.stream()
            .filter(spell -> spell.all >= ENOUGH)
            .mapToDouble(Spell::badRate)
            .min()
            .orElse(1);
    double[] rates =
        spells.stream()
            .mapToDouble(Spell::badRate)
            .filter(rate -> rate < best + FAR_WORSE)
            .sorted()
            .toArray();
    return rates.length == 0 ? 0 : rates[(int) ((rates.length - 1) * quantile)];
  }
}
