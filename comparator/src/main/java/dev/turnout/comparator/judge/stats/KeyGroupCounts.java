package dev.turnout.comparator.judge.stats;

import dev.turnout.comparator.evidence.bins.Bin;
import java.util.Arrays;
import java.util.Comparator;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/** Bad and total counts for each group of keys. A key's messages tend to go wrong together. */
public final class KeyGroupCounts {
  /** How many groups are left out to show that more than a few busy keys are behind a rate. */
  private static final int TRIMMED = 3;

  /** The significance that the most unusual group reaches by chance alone. */
  private static final double USUAL_OUTLIER = 7.5;

  private final double[] bad = new double[Bin.GROUPS];
  private final double[] total = new double[Bin.GROUPS];

  KeyGroupCounts add(double[] moreBad, double[] moreTotal) {
    for (int group = 0; group < moreBad.length; group++) {
      bad[group] += moreBad[group];
    }
    for (int group = 0; group < moreTotal.length; group++) {
      total[group] += moreTotal[group];
    }
    return this;
  }

  KeyGroupCounts plus(KeyGroupCounts other) {
    return new KeyGroupCounts().add(bad, total).add(other.bad, other.total);
  }

  KeyGroupCounts dividedBy(double factor) {
    KeyGroupCounts less = new KeyGroupCounts();
    Arrays.setAll(less.bad, group -> bad[group] / factor);
    Arrays.setAll(less.total, group -> total[group] / factor);
    return less;
  }

  public Proportion of(int group) {
    return new Proportion(bad[group], total[group]);
  }

  public Proportion sum() {
    Proportion sum = Proportion.NONE;
    for (int group = 0; group < Bin.GROUPS; group++) {
      sum = sum.plus(of(group));
    }
    return sum;
  }

  /** The cluster size: how many messages count as one, given how much the groups' rates differ. */
  double cluster() {
    Proportion all = sum();
    double rate = all.rate();
    double squares = 0;
    double outlier = 0;
    int used = 0;
    for (int group = 0; group < Bin.GROUPS && rate > 0 && rate < 1; group++) {
      if (total[group] > 0) {
        double gap = bad[group] - rate * total[group];
        squares +=
            gap
                * gap
                / (Math.max(total[group], all.total() / (2 * Bin.GROUPS)) * rate * (1 - rate));
        outlier =
            Math.max(
                outlier,
                of(group).significanceAt(rate) + all.minus(of(group)).significanceAt(rate));
        used++;
      }
    }
    return used < 2 ? 1 : Math.max(1, Math.max(squares / (used - 1), outlier - USUAL_OUTLIER));
  }

  /** Without the groups that have the most bad messages beyond that rate. */
  KeyGroupCounts withoutHighest(double rate) {
    return without(group -> bad[group] - rate * total[group]);
  }

  KeyGroupCounts withoutLowest() {
    double rate = sum().rate();
    return without(group -> rate * total[group] - bad[group]);
  }

  /** Without the busiest groups, and then without the most unusual of the rest. */
  KeyGroupCounts ordinary() {
    KeyGroupCounts quiet = without(group -> total[group]);
    double rate = quiet.sum().rate();
    return quiet.without(group -> Math.abs(quiet.bad[group] - rate * quiet.total[group]));
  }

  private KeyGroupCounts without(IntToDoubleFunction score) {
    KeyGroupCounts rest = new KeyGroupCounts().add(bad, total);
    IntStream.range(0, Bin.GROUPS)
        .filter(group -> total[group] > 0)
        .boxed()
        .sorted(Comparator.comparingDouble(group -> -score.applyAsDouble(group)))
        .limit(TRIMMED)
        .forEach(
            group -> {
              rest.bad[group] = 0;
              rest.total[group] = 0;
            });
    return rest;
  }
}
