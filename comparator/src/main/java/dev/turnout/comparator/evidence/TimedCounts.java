package dev.turnout.comparator.evidence;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Counts events by the second in which they happened, such as the messages sent to one side. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are its own.
public final class TimedCounts {
  private static final int MINUTE = 60;
  private static final int HOUR = 3600;
  private static final int KEPT_HOURS = 90 * 24;

  /** For each hour: 60 counts by minute, then 3,600 by second unless it has been compacted. */
  private final NavigableMap<Long, int[]> byHour = new TreeMap<>();

  private final int slots;
  private long[] seconds = {};
  private long[] totals = {};
  private boolean indexed = true;

  /** Caches the hour that was last added to, since most times fall in it. */
  private int @Nullable [] lastCounts;

  private long lastHour;

  public TimedCounts() {
    this(MINUTE + HOUR);
  }

  private TimedCounts(int slots) {
    this.slots = slots;
  }

  /** Keeps only minutes, which takes a sixtieth of the memory. */
  static TimedCounts byTheMinute() {
    return new TimedCounts(MINUTE);
  }

  public void add(long time, long messages) {
    if (messages == 0) {
      return;
    }
    long second = time / 1000;
    if (lastCounts == null || second / HOUR != lastHour) {
      lastHour = second / HOUR;
      lastCounts = byHour.computeIfAbsent(lastHour, added -> new int[slots]);
    }
    lastCounts[(int) (second % HOUR) / MINUTE] += (int) messages;
    if (lastCounts.length > MINUTE) {
      lastCounts[MINUTE + (int) (second % HOUR)] += (int) messages;
    }
    indexed = false;
  }

  /** The count between two times, inclusive, to the second or, where compacted, to the minute. */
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
      int end = (int) Math.min(last - start + 1, HOUR);
      int at = (int) Math.max(first - start, 0);
      while (at < end) {
        boolean minute = counts.length == MINUTE || (at % MINUTE == 0 && at + MINUTE <= end);
        sum += counts[minute ? at / MINUTE : MINUTE + at];
        at += minute ? MINUTE - at % MINUTE : 1;
      }
    }
    return sum;
  }

  /** Drops the seconds of hours that ended before that time, and hours 90 days older still. */
  void compact(long before) {
    long hour = before / 1000 / HOUR;
    byHour.headMap(hour - KEPT_HOURS).clear();
    byHour
        .headMap(hour)
        .replaceAll(
            (old, counts) -> counts.length == MINUTE ? counts : Arrays.copyOf(counts, MINUTE));
    lastCounts = null;
    indexed = false;
  }

  public void write(DataOutput out) throws IOException {
    out.writeInt(byHour.size());
    for (Map.Entry<Long, int[]> hour : byHour.entrySet()) {
      ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * hour.getValue().length);
      bytes.asIntBuffer().put(hour.getValue());
      out.writeLong(hour.getKey());
      out.writeInt(hour.getValue().length);
      out.write(bytes.array());
    }
  }

  public void read(DataInput in) throws IOException {
    for (int left = in.readInt(); left > 0; left--) {
      long hour = in.readLong();
      int[] counts = new int[in.readInt()];
      byte[] bytes = new byte[Integer.BYTES * counts.length];
      in.readFully(bytes);
      ByteBuffer.wrap(bytes).asIntBuffer().get(counts);
      byHour.put(hour, counts);
    }
    indexed = false;
  }

  private void index() {
    if (indexed) {
      return;
    }
    LongStream.Builder when = LongStream.builder();
    LongStream.Builder sums = LongStream.builder();
    long total = 0;
    for (Map.Entry<Long, int[]> hour : byHour.entrySet()) {
      int[] counts = hour.getValue();
      boolean minutes = counts.length == MINUTE;
      for (int slot = minutes ? 0 : MINUTE; slot < counts.length; slot++) {
        if (counts[slot] > 0) {
          total += counts[slot];
          when.add(hour.getKey() * HOUR + (minutes ? (long) slot * MINUTE : slot - MINUTE));
          sums.add(total);
        }
      }
    }
    seconds = when.build().toArray();
    totals = sums.build().toArray();
    indexed = true;
  }

  /** The first event from that second on; the largest long if none. Empty with no events at all. */
  public OptionalLong nextFrom(long time) {
    long before = until(time - 1000);
    if (totals.length == 0) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        before == totals[totals.length - 1] ? Long.MAX_VALUE : timeOf(before + 1) - 999);
  }

  /** The count up to the end of that time's second. */
  public long until(long time) {
    index();
    int found = Arrays.binarySearch(seconds, time / 1000);
    int index = found >= 0 ? found : -found - 2;
    return index < 0 ? 0 : totals[index];
  }

  /** The end of the second in which the nth event happened, counting from 1. */
  public long timeOf(long nth) {
    index();
    int found = Arrays.binarySearch(totals, nth);
    return seconds[found >= 0 ? found : -found - 1] * 1000 + 999;
  }
}
