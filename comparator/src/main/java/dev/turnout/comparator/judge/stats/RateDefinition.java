package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.evidence.bins.Bin;
import dev.turnout.comparator.evidence.bins.BinCounter;
import java.util.Arrays;
import java.util.function.Function;

/** Defines a rate: which of a bin's messages count, and which are bad, by group of keys. */
public record RateDefinition(Function<Bin, double[]> bad, Function<Bin, double[]> total) {

  public static RateDefinition of(BinCounter bad, BinCounter total) {
    return new RateDefinition(bin -> bin.slots(bad), bin -> bin.slots(total));
  }

  /** The same messages, with good and bad exchanged. */
  public RateDefinition inverted() {
    return new RateDefinition(bin -> minus(total.apply(bin), bad.apply(bin)), total);
  }

  public KeyGroupCounts in(Bin bin) {
    return new KeyGroupCounts().add(bad.apply(bin), total.apply(bin));
  }

  public static double[] minus(double[] counts, double[] part) {
    if (part.length == 0) {
      return counts;
    }
    double[] left = Arrays.copyOf(counts, Bin.GROUPS);
    for (int group = 0; group < part.length; group++) {
      left[group] = Math.max(0, left[group] - part[group]);
    }
    return left;
  }

  /** Adds messages whose keys are not known, spread evenly over the groups. */
  public static double[] plus(double[] counts, double more) {
    if (more == 0) {
      return counts;
    }
    double[] sum = Arrays.copyOf(counts, Bin.GROUPS);
    Arrays.setAll(sum, group -> sum[group] + more / Bin.GROUPS);
    return sum;
  }
}
