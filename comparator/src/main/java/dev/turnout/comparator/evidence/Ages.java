package dev.turnout.comparator.evidence;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Classes of age for histograms: the first is under a second, and then four to a doubling. */
public final class Ages {
  /** The last class, from three days up. */
  public static final int OLDEST = 73;

  private static final long[] STARTS =
      IntStream.rangeClosed(0, OLDEST)
          .mapToLong(age -> age == 0 ? 0 : Math.round(1000 * Math.pow(2, (age - 1) / 4.0)))
          .toArray();

  private Ages() {}

  public static int of(long millis) {
    if (millis < STARTS[1]) {
      return 0;
    }
    int found = Arrays.binarySearch(STARTS, millis);
    return found >= 0 ? found : -found - 2;
  }

  public static long start(int age) {
    return STARTS[Math.min(age, OLDEST)];
  }

  /** How many are certainly at least that old. */
  public static double atLeast(double[] histogram, long millis) {
    double sum = 0;
    for (int age = histogram.length - 1; age >= 0 && STARTS[age] >= millis; age--) {
      sum += histogram[age];
    }
    return sum;
  }

  /** An age that this part of them is below; zero when there are none. */
  public static long quantile(double[] histogram, double part) {
    double left = part * atLeast(histogram, 0);
    for (int age = 0; age < histogram.length && left > 0; age++) {
      left -= histogram[age];
      if (left <= 0) {
        return start(age + 1);
      }
    }
    return 0;
  }
}
