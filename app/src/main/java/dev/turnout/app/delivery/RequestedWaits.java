package dev.turnout.app.delivery;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Side;
import dev.turnout.store.StoreException;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.NoteTable;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The waits that one side's endpoint has asked for with {@code Retry-After}. They are kept in the
 * store, so that they bind whichever router gets the job next. Thread-safe.
 */
final class RequestedWaits {
  private static final Logger LOG = LoggerFactory.getLogger(RequestedWaits.class);
  private static final Duration SHARE_EVERY = Duration.ofSeconds(1);

  /** Several times what a router holds. Past it, the waits that end first are forgotten. */
  private static final int MOST = 10_000;

  private final @Nullable NoteTable notes;
  private final String route;
  private final String noteName;
  private final Clock clock;
  private final Stopwatch sinceRead = new Stopwatch();
  private final Stopwatch sinceSaved = new Stopwatch();

  /** When each wait ends, in epoch milliseconds, by the hash of its subject. */
  private final Map<Long, Long> ends = new ConcurrentHashMap<>();

  private volatile boolean unsaved;

  /** With no {@code notes}, the waits last as long as the process. */
  RequestedWaits(@Nullable NoteTable notes, String route, Side side, Clock clock) {
    this.notes = notes;
    this.route = route;
    this.clock = clock;
    noteName = "waits of " + side.label();
  }

  void add(String subject, Duration wait) {
    if (!wait.isZero()) {
      ends.merge(hash(subject), clock.millis() + wait.toMillis(), Math::max);
      unsaved = true;
    }
  }

  boolean isEmpty() {
    return ends.isEmpty();
  }

  /** Zero once the wait is over. */
  Duration left(String subject) {
    Long end = ends.isEmpty() ? null : ends.get(hash(subject));
    return end == null ? Duration.ZERO : Duration.ofMillis(Math.max(0, end - clock.millis()));
  }

  /** A subject holds a URL, whose query may be a secret. */
  private static long hash(String subject) {
    return BlockEntry.HASHER.hashBytesToLong(subject.getBytes(UTF_8));
  }

  /** Learns the stored waits before a worker starts. No job waits for a store that is down. */
  void load() {
    try {
      read();
    } catch (StoreException e) {
      LOG.warn("The waits that an endpoint asked for cannot be read: {}", e.getMessage());
    }
  }

  /** Stores new waits, and now and then learns other routers'. Fails if the store does. */
  synchronized void share() {
    trim();
    // The note may be large, and in a storm of refusals it changes all the time.
    if (notes != null && unsaved && sinceSaved.lap(SHARE_EVERY)) {
      save();
    } else if (sinceRead.lap(SHARE_EVERY)) {
      read();
    }
  }

  /** Stores the new waits at once. Fails if the store does. */
  synchronized void save() {
    if (notes != null && unsaved) {
      unsaved = false;
      try {
        notes.edit(
            route,
            noteName,
            stored -> {
              stored.ifPresent(this::merge);
              return new NoteTable.Edit(text(), List.of());
            });
      } catch (StoreException e) {
        unsaved = true;
        throw e;
      }
    }
  }

  private void read() {
    if (notes != null) {
      notes.get(route, noteName).ifPresent(this::merge);
    }
  }

  private void merge(String text) {
    text.lines()
        .map(line -> line.split(" ", 2))
        .forEach(wait -> ends.merge(Long.valueOf(wait[0]), Long.valueOf(wait[1]), Math::max));
    trim();
  }

  private void trim() {
    long now = clock.millis();
    ends.values().removeIf(end -> end <= now);
    if (ends.size() > MOST) {
      ends.entrySet().stream()
          .sorted(Map.Entry.<Long, Long>comparingByValue().reversed())
          .skip(MOST)
          .forEach(wait -> ends.remove(wait.getKey()));
    }
  }

  private String text() {
    return ends.entrySet().stream()
        .map(wait -> wait.getKey() + " " + wait.getValue())
        .collect(Collectors.joining("\n"));
  }
}
