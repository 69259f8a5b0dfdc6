package dev.turnout.router;

import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Tracks sends that consumers may have seen but that are not in the ledger yet. Thread-safe. */
public final class UnrecordedSends {
  private final Map<Object, Instant> began = new ConcurrentHashMap<>();

  /** Notes the start of a send. If the sender already has one open, the earlier time stays. */
  public void begin(Object sender, Instant at) {
    began.putIfAbsent(sender, at);
  }

  public void end(Object sender) {
    began.remove(sender);
  }

  /** Forgets all senders, after their connection was lost and they can record nothing more. */
  void abandon() {
    began.clear();
  }

  /** When the oldest began, or {@code limit} if that is earlier. */
  Instant oldestOr(Instant limit) {
    return began.values().stream().reduce(limit, (one, other) -> one.isBefore(other) ? one : other);
  }
}
