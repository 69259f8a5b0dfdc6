package dev.turnout.brokers.kafka.inspection;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.kafka.client.FinishedOffsets;
import dev.turnout.brokers.kafka.client.OffsetRange;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The waiting records of one partition, as far as they have been read. */
final class PartitionBacklog {
  private static final int REMEMBERED_ENDS = 512;

  private record Waiting(long offset, long timestamp) {}

  private final Deque<Waiting> records = new ArrayDeque<>();

  /** Each end offset seen by a measurement, with the last time at which it was still the end. */
  private final NavigableMap<Long, Long> ends = new TreeMap<>();

  private OffsetRange waiting = new OffsetRange(0, 0);
  private FinishedOffsets finished = FinishedOffsets.NONE;
  private long read;

  void moveTo(OffsetRange now, FinishedOffsets finishedAhead, long time) {
    finished = finishedAhead;
    if (now.from() < waiting.from() || now.to() < read) {
      records.clear();
      read = 0;
    }
    waiting = now;
    read = Math.max(read, now.from());
    while (!records.isEmpty() && records.peek().offset() < now.from()) {
      records.remove();
    }
    remember(now, time);
  }

  private void remember(OffsetRange now, long time) {
    ends.put(now.to(), time);
    Long needed = ends.floorKey(now.from());
    if (needed != null) {
      ends.headMap(needed, false).clear();
    }
    if (ends.size() > REMEMBERED_ENDS) {
      // Dropping the entry nearest in time to the one before it costs the least precision.
      ends.keySet().stream()
          .skip(1)
          .min(Comparator.comparingLong(this::millisSincePreviousEnd))
          .ifPresent(ends::remove);
    }
  }

  private long millisSincePreviousEnd(long end) {
    return requireNonNull(ends.get(end)) - requireNonNull(ends.lowerEntry(end)).getValue();
  }

  OffsetRange unread() {
    return waiting.after(read);
  }

  boolean isFrontUnread() {
    return records.isEmpty() && read < waiting.to();
  }

  void add(long offset, long timestamp) {
    records.add(new Waiting(offset, timestamp));
    read = offset + 1;
  }

  void readUpTo(long offset) {
    read = offset;
  }

  /** Exact if all is read. Otherwise assumes that unread offsets hold records just as densely. */
  long count() {
    if (records.isEmpty()) {
      return 0;
    }
    double density = (double) records.size() / (read - records.peek().offset());
    long unread = unread().length() - finished.countWithin(unread());
    return unfinished().count() + (long) Math.ceil(unread * density);
  }

  private Stream<Waiting> unfinished() {
    return records.stream().filter(record -> !finished.contains(record.offset()));
  }

  /**
   * When the first waiting record arrived, in epoch milliseconds; negative if unknown. A routed
   * record keeps its old timestamp, so the last measurement without it gives a lower bound.
   */
  OptionalLong waitingSince(boolean routed) {
    Waiting first = unfinished().findFirst().orElse(null);
    if (first == null) {
      return OptionalLong.empty();
    }
    Map.Entry<Long, Long> absent = ends.floorEntry(first.offset());
    return OptionalLong.of(
        absent != null && (routed || first.timestamp() < 0)
            ? Math.max(first.timestamp(), absent.getValue())
            : first.timestamp());
  }
}
