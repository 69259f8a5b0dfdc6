package dev.turnout.brokers.kafka.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.jspecify.annotations.Nullable;

/**
 * The offsets past a group's position that a worker has finished out of order. They are stored in
 * the commit's metadata. Otherwise a job that waits for a retry would make the next worker, or a
 * reclaim, repeat every job after it.
 */
public final class FinishedOffsets {
  public static final FinishedOffsets NONE = new FinishedOffsets(List.of());

  /** Brokers accept 4096 characters, unless offset.metadata.max.bytes says otherwise. */
  public static final int METADATA_CHARS = 4000;

  public static final int RADIX = 36;

  private final NavigableMap<Long, OffsetRange> ranges = new TreeMap<>();

  /**
   * @param ranges must not overlap
   */
  public FinishedOffsets(List<OffsetRange> ranges) {
    ranges.stream()
        .filter(range -> range.length() > 0)
        .forEach(range -> this.ranges.put(range.from(), range));
  }

  /** Ignores metadata that is not Turnout's, or that a tool has copied to another offset. */
  public static FinishedOffsets of(@Nullable OffsetAndMetadata commit) {
    if (commit == null || !commit.metadata().startsWith(heading(commit.offset()))) {
      return NONE;
    }
    List<OffsetRange> ranges = new ArrayList<>();
    long at = commit.offset();
    for (String pair : commit.metadata().substring(heading(at).length()).split(",")) {
      if (!pair.matches("[0-9a-z]{1,9}\\+[0-9a-z]{1,9}")) {
        return NONE;
      }
      String[] lengths = pair.split("\\+");
      long from = at + Long.parseLong(lengths[0], RADIX);
      at = from + Long.parseLong(lengths[1], RADIX);
      ranges.add(new OffsetRange(from, at));
    }
    return new FinishedOffsets(ranges);
  }

  public static String heading(long offset) {
    return "turnout:" + offset + ":";
  }

  public boolean isEmpty() {
    return ranges.isEmpty();
  }

  public boolean contains(long offset) {
    Map.Entry<Long, OffsetRange> before = ranges.floorEntry(offset);
    return before != null && offset < before.getValue().to();
  }

  public long countWithin(OffsetRange range) {
    return from(range.from()).stream()
        .mapToLong(each -> Math.max(0, Math.min(each.to(), range.to()) - each.from()))
        .sum();
  }

  public List<OffsetRange> from(long offset) {
    return ranges.values().stream()
        .map(range -> range.after(offset))
        .filter(range -> range.length() > 0)
        .toList();
  }

  /**
   * Builds the commit for a reader that has finished everything before the offset. Ranges that do
   * not fit in the metadata count as unfinished, so at worst their jobs run again.
   */
  public OffsetAndMetadata commitAt(long offset, int mostChars) {
    long position = offset;
    long end = offset;
    StringJoiner pairs = new StringJoiner(",");
    for (OffsetRange range : from(offset)) {
      if (range.from() == position) {
        position = range.to();
      } else {
        String pair =
            Long.toString(range.from() - end, RADIX) + "+" + Long.toString(range.length(), RADIX);
        if (heading(position).length() + pairs.length() + pair.length() >= mostChars) {
          break;
        }
        pairs.add(pair);
      }
      end = range.to();
    }
    return new OffsetAndMetadata(position, pairs.length() == 0 ? "" : heading(position) + pairs);
  }
}
