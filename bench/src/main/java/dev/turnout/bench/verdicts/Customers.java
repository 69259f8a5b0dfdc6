package dev.turnout.bench.verdicts;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** How messages are spread over keys. */
enum Customers {
  /** Nearly every message has a key of its own. */
  MANY,
  /** Zipf's law over 100,000 keys: the busiest has 8% of the traffic. */
  SKEWED,
  /** 200 keys, all as busy. */
  FEW,
  /** One merchant has 40% of the traffic. */
  ONE_LARGE;

  /** The key with the most messages, where there is one. */
  static final int BUSIEST = 0;

  private static final double[] ZIPF = zipf(100_000);

  int draw(SplittableRandom random) {
    return switch (this) {
      case MANY -> random.nextInt(1, 1_000_000);
      case SKEWED -> rank(random.nextDouble(ZIPF[ZIPF.length - 1]));
      case FEW -> random.nextInt(200);
      case ONE_LARGE -> random.nextDouble() < 0.4 ? BUSIEST : MANY.draw(random);
    };
  }

  private static int rank(double draw) {
    int found = Arrays.binarySearch(ZIPF, draw);
    return found < 0 ? -found - 1 : found;
  }

  private static double[] zipf(int keys) {
    double[] sums = IntStream.rangeClosed(1, keys).mapToDouble(rank -> 1.0 / rank).toArray();
    Arrays.parallelPrefix(sums, Double::sum);
    return sums;
  }
}
