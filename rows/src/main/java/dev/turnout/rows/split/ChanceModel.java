package dev.turnout.rows.split;

/**
 * Tests whether a difference in a live split is too large to be chance. The hash assigns keys at
 * random, so with equal consumers each side's rows are in proportion to its size.
 *
 * @param threshold the log of the odds against chance that a difference must reach
 * @param clusterSize how many rows go to a side together under one key, and so count as one sample
 */
record ChanceModel(double threshold, double clusterSize) {
  /** A shift in a smaller part of the rows may only mean that one side is lagging. */
  private static final double LEAST_SHIFT = 0.05;

  /** Sets odds of one in a million, or ten times stricter for each of the weightings by key. */
  static ChanceModel of(KeyWeighting weighting, RowClustering legacy, RowClustering candidate) {
    return new ChanceModel(
        Math.log(weighting == KeyWeighting.ROWS ? 1e6 : 1e7),
        Math.max(legacy.clusterSize(), candidate.clusterSize()));
  }

  boolean isLopsided(double one, double other, double oneSize, double otherSize) {
    return logRatio(one, other, oneSize, otherSize) >= threshold * clusterSize;
  }

  /** Compares two rates. Each count is a part of its size, so the remainder is evidence too. */
  boolean ratesDiffer(double one, double other, double oneSize, double otherSize) {
    return logRatio(one, other, oneSize, otherSize)
            + logRatio(oneSize - one, otherSize - other, oneSize, otherSize)
        >= threshold * clusterSize;
  }

  /** The two-sample Kolmogorov-Smirnov test: 1 if the candidate is higher, -1 if lower, else 0. */
  int shift(
      MagnitudeHistogram legacy,
      double legacySize,
      MagnitudeHistogram candidate,
      double candidateSize) {
    if (legacy.isEmpty() || candidate.isEmpty()) {
      return 0;
    }
    double higher = legacy.lead(legacySize, candidate, candidateSize);
    double lower = candidate.lead(candidateSize, legacy, legacySize);
    double gap = Math.max(higher, lower);
    double sample = legacySize * candidateSize / (legacySize + candidateSize) / clusterSize;
    if (gap < LEAST_SHIFT || 2 * sample * gap * gap < threshold) {
      return 0;
    }
    return higher > lower ? 1 : -1;
  }

  /** The log-likelihood ratio against the hypothesis that counts are in proportion to sizes. */
  private static double logRatio(double one, double other, double oneSize, double otherSize) {
    double perUnit = (one + other) / (oneSize + otherSize);
    return term(one, perUnit * oneSize) + term(other, perUnit * otherSize);
  }

  /** Rounding errors can leave a count slightly below zero, which has no logarithm. */
  private static double term(double observed, double expected) {
    return observed <= 0 || expected <= 0 ? 0 : observed * Math.log(observed / expected);
  }
}
