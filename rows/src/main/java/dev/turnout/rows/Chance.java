package dev.turnout.rows;

/**
 * Tells whether chance explains a difference. The hash deals keys to the sides at random, so with
 * equal consumers each row lands on a side in proportion to that side's size.
 *
 * @param surprise the log of the odds against chance that a difference needs
 * @param clump how many rows land together, and so count as one
 */
record Chance(double surprise, double clump) {
  /** A smaller part of the rows may only be those that one side is behind with. */
  private static final double LEAST_SHIFT = 0.05;

  /** Once in a million; the views by key are many, and share one such chance between them. */
  static Chance of(View view, Clumps old, Clumps fresh) {
    return new Chance(
        Math.log(view == View.ROWS ? 1e6 : 1e7), Math.max(old.clump(), fresh.clump()));
  }

  boolean isLopsided(double one, double other, double oneSize, double otherSize) {
    return logRatio(one, other, oneSize, otherSize) >= surprise * clump;
  }

  /** For counts that are a part of their sizes, so that the rest is evidence too. */
  boolean ratesDiffer(double one, double other, double oneSize, double otherSize) {
    return logRatio(one, other, oneSize, otherSize)
            + logRatio(oneSize - one, otherSize - other, oneSize, otherSize)
        >= surprise * clump;
  }

  /** The two-sample Kolmogorov-Smirnov test: 1 if the fresh are higher, -1 if lower, else 0. */
  int shift(Sizes old, double oldSize, Sizes fresh, double freshSize) {
    if (old.isEmpty() || fresh.isEmpty()) {
      return 0;
    }
    double higher = old.lead(oldSize, fresh, freshSize);
    double lower = fresh.lead(freshSize, old, oldSize);
    double gap = Math.max(higher, lower);
    double sample = oldSize * freshSize / (oldSize + freshSize) / clump;
    if (gap < LEAST_SHIFT || 2 * sample * gap * gap < surprise) {
      return 0;
    }
    return higher > lower ? 1 : -1;
  }

  /** The log-likelihood ratio against "in proportion to the sizes". */
  private static double logRatio(double one, double other, double oneSize, double otherSize) {
    double perUnit = (one + other) / (oneSize + otherSize);
    return term(one, perUnit * oneSize) + term(other, perUnit * otherSize);
  }

  /** Sums of fractions can leave a trace on either side of zero. */
  private static double term(double observed, double expected) {
    return observed <= 0 || expected <= 0 ? 0 : observed * Math.log(observed / expected);
  }
}
