package dev.turnout.router;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The sends that a consumer may already have seen, and the ledger has not. Thread-safe. */
final class UnrecordedSends {
  private final Map<Object, Instant> began = new ConcurrentHashMap<>();

  /** Of one sender's sends, the earliest counts. */
  void begin(Object sender, Instant at) {
    began.putIfAbsent(sender, at);
  }

  void end(Object sender) {
    began.remove(sender);
  }

  /** For senders that were lost with their connection, and will record nothing. */
  void abandon() {
    began.clear();
  }

  /** When the oldest began, or {@code limit} if that is earlier. */
  Instant oldestOr(Instant limit) {
    return began.values().stream().reduce(limit, (one, other) -> one.isBefore(other) ? one : other);
  }
}
