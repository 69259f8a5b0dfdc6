package dev.turnout.comparator.evidence;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import java.util.List;
import java.util.stream.IntStream;

/** How many messages finished in some stretch of time, and how many of them failed. */
public record FailureCount(double all, double bad) {
  static final FailureCount NONE = new FailureCount(0, 0);

  /** The fewest messages that give a meaningful rate. */
  static final int ENOUGH = 30;

  private static final int FEWEST_BAD = 3;

  /** A failure rate this high is an outage, for a side that is known to do better at times. */
  static final double HARDLY_WORKS = 0.9;

  static FailureCount of(Bin bin) {
    return new FailureCount(bin.total(BinCounter.FINISHED), bin.total(BinCounter.FAILED));
  }

  FailureCount plus(FailureCount more) {
    return new FailureCount(all + more.all, bad + more.bad);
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
  public static double usualRate(BinSequence sequence) {
    return usualRate(
        IntStream.range(0, sequence.size()).mapToObj(i -> of(sequence.bin(i))).toList(), 0.5);
  }

  /** A quantile of the failure rates. It leaves out outages, so that a long one is not usual. */
  public static double usualRate(List<FailureCount> counts, double quantile) {
    boolean works = counts.stream().anyMatch(count -> count.all >= ENOUGH && count.badRate() < 0.5);
    double[] rates =
        counts.stream()
            .mapToDouble(FailureCount::badRate)
            .filter(rate -> !works || rate < HARDLY_WORKS)
            .sorted()
            .toArray();
    return rates.length == 0 ? 0 : rates[(int) ((rates.length - 1) * quantile)];
  }
}
