package dev.turnout.brokers.rabbitmq;

import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.SendLog;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Estimates one queue's state from its counts. A quorum queue answers "no messages, no consumers"
 * when its leader is down or takes over 250 ms, so that answer may be reported as unknown.
 */
final class Gauge {
  private static final Duration SLOW = Duration.ofMillis(240);
  private static final Duration ELECTION = Duration.ofSeconds(5);
  static final QueueState UNKNOWN = new QueueState(null, null, null, null, null);

  private final SendLog log = new SendLog();
  private boolean hadMessages;
  private @Nullable Long blankSince;

  /** The broker's counts, with the times of the request and of the reply. */
  record Counts(long ready, int consumers, long askedNanos, long answeredNanos) {
    boolean isBlank() {
      return ready == 0 && consumers == 0;
    }

    boolean mayHaveTimedOut() {
      return isBlank() && answeredNanos - askedNanos >= SLOW.toNanos();
    }
  }

  SendLog log() {
    return log;
  }

  synchronized QueueState read(Counts counts, boolean classic) {
    long now = counts.answeredNanos();
    if (!classic && counts.isBlank()) {
      if (counts.mayHaveTimedOut()) {
        return UNKNOWN;
      }
      if (blankSince == null) {
        blankSince = now;
      }
      if (hadMessages && now - blankSince < ELECTION.toNanos()) {
        return UNKNOWN;
      }
    }
    blankSince = null;
    hadMessages = counts.ready() > 0;
    return new QueueState(
        counts.ready(), null, null, counts.consumers(), log.age(counts.ready(), now));
  }
}
