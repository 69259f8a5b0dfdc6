package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import dev.turnout.comparator.evidence.bins.BinSequence;
import dev.turnout.comparator.evidence.bins.Bins;
import java.time.Duration;
import java.util.Arrays;

/**
 * Running totals of one {@link RateDefinition} over a sequence of bins, to get any stretch's counts
 * fast.
 */
public final class RateSeries {
  /** The messages routed from one time until another. */
  public record Stretch(long from, long to, Proportion sample) {}

  final BinSequence sequence;
  private final RateDefinition rate;
  private final long width;
  private final double[] bad;
  private final double[] total;

  public RateSeries(BinSequence sequence, RateDefinition rate, Duration window) {
    this.sequence = sequence;
    this.rate = rate;
    width = Bins.width(window);
    bad = new double[sequence.size() + 1];
    total = new double[sequence.size() + 1];
    for (int i = 0; i < sequence.size(); i++) {
      bad[i + 1] = bad[i] + sum(rate.bad().apply(sequence.bin(i)));
      total[i + 1] = total[i] + sum(rate.total().apply(sequence.bin(i)));
    }
  }

  private static double sum(double[] slots) {
    double sum = 0;
    for (double slot : slots) {
      sum += slot;
    }
    return sum;
  }

  public int size() {
    return sequence.size();
  }

  public long width() {
    return width;
  }

  public Proportion whole() {
    return of(0, size());
  }

  /** The counts of the bins from index {@code from}, inclusive, to {@code to}, exclusive. */
  Proportion of(int from, int to) {
    return new Proportion(bad[to] - bad[from], total[to] - total[from]);
  }

  public Proportion between(long from, long to) {
    return of(sequence.indexOf(from), sequence.indexOf(to));
  }

  /** The stretch of that length up to bin {@code last}, extended back to {@code least} items. */
  public Stretch endingWith(int last, long length, double least) {
    long to = sequence.start(last) + width;
    int first = Math.min(last, sequence.indexOf(to - length));
    if (total[last + 1] - total[first] < least) {
      int found = Arrays.binarySearch(total, 0, first + 1, total[last + 1] - least);
      first = Math.max(0, found >= 0 ? found : -found - 2);
    }
    return new Stretch(sequence.start(first), to, of(first, last + 1));
  }

  /** The whole series, which must not be empty. */
  public Stretch all() {
    return endingWith(size() - 1, Long.MAX_VALUE / 2, 0);
  }

  /** The counts by group of keys, scaled down to the messages that the guard really sampled. */
  KeyGroupCounts groups(long from, long to) {
    KeyGroupCounts groups = new KeyGroupCounts();
    for (int i = sequence.indexOf(from); i < sequence.indexOf(to); i++) {
      groups.add(rate.bad().apply(sequence.bin(i)), rate.total().apply(sequence.bin(i)));
    }
    return groups.dividedBy(weight(from, to));
  }

  /** How many messages each sampled one stands for. */
  public double weight(long from, long to) {
    double lost = sum(sequence.slots(BinCounter.SAMPLING, from, to));
    if (lost == 0) {
      return 1;
    }
    Bin all = sequence.sum(from, to);
    return 1 + lost / (all.total(BinCounter.FINISHED) + all.unfinished());
  }
}
