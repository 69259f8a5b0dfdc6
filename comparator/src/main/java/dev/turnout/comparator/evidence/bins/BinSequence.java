package dev.turnout.comparator.evidence.bins;

import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A read-only sequence of bins, in order of routing time. */
public final class BinSequence {
  private final long[] starts;
  private final List<Bin> bins;
  private @Nullable Bin whole;

  public BinSequence(NavigableMap<Long, Bin> byStart) {
    starts = byStart.keySet().stream().mapToLong(Long::longValue).toArray();
    bins = List.copyOf(byStart.values());
  }

  public int size() {
    return starts.length;
  }

  public long start(int index) {
    return starts[index];
  }

  public Bin bin(int index) {
    return bins.get(index);
  }

  /** The index of the first bin that starts at that time or later; the size if there is none. */
  public int indexOf(long time) {
    int found = Arrays.binarySearch(starts, time);
    return found >= 0 ? found : -found - 1;
  }

  /** Adds up the bins that start at or after {@code from} and before {@code to}. */
  public Bin sum(long from, long to) {
    Bin sum = new Bin();
    bins.subList(indexOf(from), indexOf(to)).forEach(bin -> sum.add(bin, 1));
    return sum;
  }

  /** Like {@link #sum}, for one counter only. */
  public double[] slots(BinCounter event, long from, long to) {
    double[] sum = new double[AgeHistogram.OLDEST + 1];
    for (Bin bin : bins.subList(indexOf(from), indexOf(to))) {
      double[] slots = bin.slots(event);
      for (int slot = 0; slot < slots.length; slot++) {
        sum[slot] += slots[slot];
      }
    }
    return sum;
  }

  /** A sequence with the same start times, and the bins that the function gives for each index. */
  public BinSequence map(IntFunction<Bin> replacement) {
    NavigableMap<Long, Bin> replaced = new TreeMap<>();
    for (int i = 0; i < size(); i++) {
      replaced.put(starts[i], replacement.apply(i));
    }
    return new BinSequence(replaced);
  }

  public Bin whole() {
    if (whole == null) {
      whole = sum(Long.MIN_VALUE, Long.MAX_VALUE);
    }
    return whole;
  }
}
