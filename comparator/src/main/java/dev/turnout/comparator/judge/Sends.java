package dev.turnout.comparator.judge;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** When things happened, such as the routing of one side's messages, to the second. */
public final class Sends {
  private static final int HOUR = 3600;

  private final NavigableMap<Long, int[]> byHour = new TreeMap<>();
  private long[] seconds = {};
  private long[] totals = {};
  private boolean indexed = true;

  /** Most times fall in the same hour as the one before. */
  private int @Nullable [] lastCounts;

  private long lastHour;

  public void add(long time, long messages) {
    long second = time / 1000;
    if (lastCounts == null || second / HOUR != lastHour) {
      lastHour = second / HOUR;
      lastCounts = byHour.computeIfAbsent(lastHour, added -> new int[HOUR]);
    }
    lastCounts[(int) (second % HOUR)] += (int) messages;
    indexed = false;
  }

  /** How many there were from the one time's second to the other's. */
  public long between(long from, long to) {
    long first = Math.max(0, from) / 1000;
    long last = to / 1000;
    if (first > last) {
      return 0;
    }
    long sum = 0;
    for (Map.Entry<Long, int[]> hour :
        byHour.subMap(first / HOUR, true, last / HOUR, true).entrySet()) {
      long start = hour.getKey() * HOUR;
      int[] counts = hour.getValue();
      for (long second = Math.max(first, start);
          second <= Math.min(last, start + HOUR - 1);
          second++) {
        sum += counts[(int) (second - start)];
      }
    }
    return sum;
  }

  /** Drops the hours that ended before that time. */
  public void forget(long before) {
    byHour.headMap(before / 1000 / HOUR).clear();
    lastCounts = null;
    indexed = false;
  }

  public void write(DataOutput out) throws IOException {
    index();
    out.writeInt(seconds.length);
    for (int i = 0; i < seconds.length; i++) {
      out.writeLong(seconds[i]);
      out.writeLong(totals[i] - (i == 0 ? 0 : totals[i - 1]));
    }
  }

  public void read(DataInput in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      add(in.readLong() * 1000, in.readLong());
    }
  }

  private void index() {
    if (indexed) {
      return;
    }
    int size =
        (int) byHour.values().stream().flatMapToInt(IntStream::of).filter(n -> n > 0).count();
    seconds = new long[size];
    totals = new long[size];
    int index = 0;
    long total = 0;
    for (Map.Entry<Long, int[]> hour : byHour.entrySet()) {
      for (int second = 0; second < HOUR; second++) {
        if (hour.getValue()[second] > 0) {
          total += hour.getValue()[second];
          seconds[index] = hour.getKey() * HOUR + second;
          totals[index++] = total;
        }
      }
    }
    indexed = true;
  }

  /** The first send from that time's second on, or the end of time. Empty with no ledger. */
  OptionalLong nextFrom(long time) {
    long before = until(time - 1000);
    if (totals.length == 0) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        before == totals[totals.length - 1] ? Long.MAX_VALUE : timeOf(before + 1) - 999);
  }

  /** How many had been routed by the end of that time's second. */
  long until(long time) {
    index();
    int found = Arrays.binarySearch(seconds, time / 1000);
    int index = found >= 0 ? found : -found - 2;
    return index < 0 ? 0 : totals[index];
  }

  /** The end of the second in which the nth message, from 1, was routed. */
  long timeOf(long nth) {
    index();
    int found = Arrays.binarySearch(totals, nth);
    return seconds[found >= 0 ? found : -found - 1] * 1000 + 999;
  }
}
