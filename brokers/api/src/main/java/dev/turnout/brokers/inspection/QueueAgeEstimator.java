package dev.turnout.brokers.inspection;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/** Estimates a queue's age from this process's send times, for brokers that give only a depth. */
public final class QueueAgeEstimator {
  private static final long GRAIN_NANOS = Duration.ofMillis(500).toNanos();
  private static final int MOST_ENTRIES = 50_000;

  /**
   * @param before how many messages had been sent until then
   */
  private record Entry(long nanos, long before) {}

  private final Deque<Entry> entries = new ArrayDeque<>();
  private long total;

  public synchronized void record(int messages, long nanos) {
    if (messages > 0 && (entries.isEmpty() || nanos - entries.getLast().nanos() >= GRAIN_NANOS)) {
      entries.add(new Entry(nanos, total));
      if (entries.size() > MOST_ENTRIES) {
        // The oldest entry absorbs the next, so a very old backlog looks older, never younger.
        Entry oldest = entries.remove();
        entries.remove();
        entries.addFirst(oldest);
      }
    }
    total += messages;
  }

  /** The age of the oldest of the last {@code ready} messages sent; null if fewer were sent. */
  public synchronized @Nullable Duration age(long ready, long nanos) {
    if (ready == 0) {
      return Duration.ZERO;
    }
    for (Iterator<Entry> newestFirst = entries.descendingIterator(); newestFirst.hasNext(); ) {
      Entry entry = newestFirst.next();
      if (total - entry.before() >= ready) {
        return Duration.ofNanos(Math.max(0, nanos - entry.nanos()));
      }
    }
    return null;
  }
}
