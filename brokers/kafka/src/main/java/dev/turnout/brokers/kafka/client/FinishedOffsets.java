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

  private final NavigableMap<Long, OffsetRange> spans = new TreeMap<>();

  /**
   * @param spans must not overlap
   */
  public FinishedOffsets(List<OffsetRange> spans) {
    spans.stream()
        .filter(span -> span.length() > 0)
        .forEach(span -> this.spans.put(span.from(), span));
  }

  /** Ignores metadata that is not Turnout's, or that a tool has copied to another offset. */
  public static FinishedOffsets of(@Nullable OffsetAndMetadata commit) {
    if (commit == null || !commit.metadata().startsWith(heading(commit.offset()))) {
      return NONE;
    }
    List<OffsetRange> spans = new ArrayList<>();
    long at = commit.offset();
    for (String pair : commit.metadata().substring(heading(at).length()).split(",")) {
      if (!pair.matches("[0-9a-z]{1,9}\\+[0-9a-z]{1,9}")) {
        return NONE;
      }
      String[] lengths = pair.split("\\+");
      long from = at + Long.parseLong(lengths[0], RADIX);
      at = from + Long.parseLong(lengths[1], RADIX);
      spans.add(new OffsetRange(from, at));
    }
    return new FinishedOffsets(spans);
  }

  public static String heading(long offset) {
    return "turnout:" + offset + ":";
  }

  public boolean isEmpty() {
    return spans.isEmpty();
  }

  public boolean contains(long offset) {
    Map.Entry<Long, OffsetRange> before = spans.floorEntry(offset);
    return before != null && offset < before.getValue().to();
  }

  public long countWithin(OffsetRange span) {
    return from(span.from()).stream()
        .mapToLong(each -> Math.max(0, Math.min(each.to(), span.to()) - each.from()))
        .sum();
  }

  public List<OffsetRange> from(long offset) {
    return spans.values().stream()
        .map(span -> span.after(offset))
        .filter(span -> span.length() > 0)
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
    for (OffsetRange span : from(offset)) {
      if (span.from() == position) {
        position = span.to();
      } else {
        String pair =
            Long.toString(span.from() - end, RADIX) + "+" + Long.toString(span.length(), RADIX);
        if (heading(position).length() + pairs.length() + pair.length() >= mostChars) {
          break;
        }
        pairs.add(pair);
      }
      end = span.to();
    }
    return new OffsetAndMetadata(position, pairs.length() == 0 ? "" : heading(position) + pairs);
  }
}
