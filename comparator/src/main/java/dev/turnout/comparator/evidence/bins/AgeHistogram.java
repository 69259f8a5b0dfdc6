package dev.turnout.comparator.evidence.bins;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The slots of a histogram of ages: one for under a second, then four for each doubling. */
public final class AgeHistogram {
  /** The last slot, for ages of three days and more. */
  public static final int OLDEST = 73;

  private static final long[] STARTS =
      IntStream.rangeClosed(0, OLDEST)
          .mapToLong(age -> age == 0 ? 0 : Math.round(1000 * Math.pow(2, (age - 1) / 4.0)))
          .toArray();

  private AgeHistogram() {}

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

  /** Counts the messages in the slots that start at {@code millis} or later. */
  public static double atLeast(double[] histogram, long millis) {
    double sum = 0;
    for (int age = histogram.length - 1; age >= 0 && STARTS[age] >= millis; age--) {
      sum += histogram[age];
    }
    return sum;
  }

  /** An age that the given fraction of the messages is below; zero for an empty histogram. */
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
