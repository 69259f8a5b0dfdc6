package dev.turnout.comparator.evidence.bins;

import dev.turnout.messages.Side;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Holds a bounded number of bins, by side, job type and routing time. When there are too many, bins
 * older than a few windows are merged into wider ones, in the same way on every side.
 */
public final class Bins {
  /** One side and job type. The flag marks messages that the ledger does not show sent there. */
  public record Slice(Side side, boolean unrouted, String jobType) {}

  private static final int PER_WINDOW = 5;
  private static final int FINE_WINDOWS = 4;
  private static final long WIDEST = Duration.ofDays(400).toMillis();

  private final long width;
  private final int most;
  private final Map<Slice, Map<Long, Bin>> slices = new HashMap<>();

  /** In a copy, the bins that are still shared with the original. Each is copied on write. */
  private final Set<Bin> borrowed = Collections.newSetFromMap(new IdentityHashMap<>());

  /** Caches sums, because checks ask for the same ones many times. */
  private final Map<Set<Slice>, BinSequence> sequences = new HashMap<>();

  private long coarse;
  private long coarseBefore;
  private int size;
  private int mergeAt;

  public Bins(long width, int most) {
    this.width = width;
    this.most = most;
    coarse = width;
    mergeAt = most;
  }

  /** The width of a recent bin, in milliseconds. */
  public static long width(Duration window) {
    return Math.max(1, window.toMillis() / PER_WINDOW);
  }

  /** The original must not change while the copy is in use. */
  public Bins copy() {
    Bins copy = new Bins(width, most);
    slices.forEach(
        (slice, bins) -> {
          copy.slices.put(slice, new HashMap<>(bins));
          copy.borrowed.addAll(bins.values());
        });
    copy.coarse = coarse;
    copy.coarseBefore = coarseBefore;
    copy.size = size;
    copy.mergeAt = Integer.MAX_VALUE;
    return copy;
  }

  /** Returns the bin for that time. The next call may merge it away, so do not keep it. */
  public Bin at(Slice slice, long time, long now) {
    if (!sequences.isEmpty()) {
      sequences.clear();
    }
    if (size > mergeAt) {
      merge(now);
    }
    Map<Long, Bin> bins = slices.computeIfAbsent(slice, added -> new HashMap<>());
    Long start = startOf(time);
    Bin bin = bins.get(start);
    if (bin == null || (!borrowed.isEmpty() && borrowed.contains(bin))) {
      size += bin == null ? 1 : 0;
      bin = bin == null ? new Bin() : bin.copy();
      bins.put(start, bin);
    }
    return bin;
  }

  private long startOf(long time) {
    return time - Math.floorMod(time, time < coarseBefore ? coarse : width);
  }

  private void merge(long now) {
    coarseBefore =
        Math.max(coarseBefore, now - Math.floorMod(now, width) - FINE_WINDOWS * PER_WINDOW * width);
    rebin();
    while (size > most - most / 4 && coarse < WIDEST && hasOldToMerge()) {
      coarse *= 2;
      rebin();
    }
    // Recent bins are never merged, so many job types can keep the number above the bound.
    mergeAt = Math.max(most, size + size / 4);
  }

  private boolean hasOldToMerge() {
    return slices.values().stream()
        .anyMatch(bins -> bins.keySet().stream().filter(start -> start < coarseBefore).count() > 2);
  }

  private void rebin() {
    slices.replaceAll(
        (slice, bins) -> {
          Map<Long, Bin> merged = new HashMap<>();
          bins.forEach(
              (start, bin) -> merged.merge(startOf(start), bin, (one, other) -> one.add(other, 1)));
          return merged;
        });
    size = slices.values().stream().mapToInt(Map::size).sum();
  }

  public void clear(Side side) {
    sequences.clear();
    slices.keySet().removeIf(slice -> slice.side() == side);
    size = slices.values().stream().mapToInt(Map::size).sum();
  }

  /** Adds up the wanted slices, bin by bin. */
  public BinSequence sequence(Predicate<Slice> wanted) {
    return sequences.computeIfAbsent(
        slices.keySet().stream().filter(wanted).collect(Collectors.toSet()), this::sum);
  }

  /** All of a side's messages in one bin. */
  public Bin total(Side side) {
    return sequence(slice -> slice.side() == side).whole();
  }

  /** The messages that the ledger shows going to the side. */
  public BinSequence routed(Side side) {
    return sequence(slice -> slice.side() == side && !slice.unrouted());
  }

  private BinSequence sum(Set<Slice> wanted) {
    NavigableMap<Long, Bin> byStart = new TreeMap<>();
    List<Map<Long, Bin>> parts = wanted.stream().map(slices::get).toList();
    if (parts.size() == 1) {
      byStart.putAll(parts.get(0));
    } else {
      parts.forEach(
          bins ->
              bins.forEach(
                  (start, bin) -> byStart.computeIfAbsent(start, added -> new Bin()).add(bin, 1)));
    }
    return new BinSequence(byStart);
  }

  public SortedSet<String> jobTypes(Side side) {
    return slices.keySet().stream()
        .filter(slice -> slice.side() == side)
        .map(Slice::jobType)
        .collect(Collectors.toCollection(TreeSet::new));
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(coarse);
    out.writeLong(coarseBefore);
    out.writeInt(slices.size());
    for (Map.Entry<Slice, Map<Long, Bin>> slice : slices.entrySet()) {
      out.writeUTF(slice.getKey().side().name());
      out.writeBoolean(slice.getKey().unrouted());
      out.writeUTF(slice.getKey().jobType());
      out.writeInt(slice.getValue().size());
      for (Map.Entry<Long, Bin> bin : slice.getValue().entrySet()) {
        out.writeLong(bin.getKey());
        bin.getValue().write(out);
      }
    }
  }

  public void read(DataInput in) throws IOException {
    coarse = in.readLong();
    coarseBefore = in.readLong();
    for (int lanesLeft = in.readInt(); lanesLeft > 0; lanesLeft--) {
      Map<Long, Bin> bins = new HashMap<>();
      slices.put(new Slice(Side.valueOf(in.readUTF()), in.readBoolean(), in.readUTF()), bins);
      for (int left = in.readInt(); left > 0; left--) {
        bins.put(in.readLong(), Bin.read(in));
        size++;
      }
    }
  }
}
