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

/** When things happened, such as the routing of one side's messages, to the second. */
@SuppressWarnings("ByteBufferBackingArray") // The buffers are its own.
public final class Sends {
  private static final int MINUTE = 60;
  private static final int HOUR = 3600;
  private static final int KEPT_HOURS = 90 * 24;

  /** Each hour's minutes, and then its seconds unless it has been compacted. */
  private final NavigableMap<Long, int[]> byHour = new TreeMap<>();

  private final int slots;
  private long[] seconds = {};
  private long[] totals = {};
  private boolean indexed = true;

  /** Most times fall in the same hour as the one before. */
  private int @Nullable [] lastCounts;

  private long lastHour;

  public Sends() {
    this(MINUTE + HOUR);
  }

  private Sends(int slots) {
    this.slots = slots;
  }

  /** For counts that need no finer times, in a sixtieth of the memory. */
  static Sends byTheMinute() {
    return new Sends(MINUTE);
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

  /** How many there were from the one time's second to the other's, or their minutes. */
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

  /** Keeps only the minutes of the hours that ended before that time, and those for 90 days. */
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

  /** The first send from that time's second on, or the end of time. Empty with no ledger. */
  public OptionalLong nextFrom(long time) {
    long before = until(time - 1000);
    if (totals.length == 0) {
      return OptionalLong.empty();
    }
    return OptionalLong.of(
        before == totals[totals.length - 1] ? Long.MAX_VALUE : timeOf(before + 1) - 999);
  }

  /** How many had been routed by the end of that time's second. */
  public long until(long time) {
    index();
    int found = Arrays.binarySearch(seconds, time / 1000);
    int index = found >= 0 ? found : -found - 2;
    return index < 0 ? 0 : totals[index];
  }

  /** The end of the second in which the nth message, from 1, was routed. */
  public long timeOf(long nth) {
    index();
    int found = Arrays.binarySearch(totals, nth);
    return seconds[found >= 0 ? found : -found - 1] * 1000 + 999;
  }
}
