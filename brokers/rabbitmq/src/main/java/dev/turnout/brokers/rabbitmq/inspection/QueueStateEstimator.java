package dev.turnout.brokers.rabbitmq.inspection;

import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.inspection.QueueState;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Estimates one queue's state from its counts. A quorum queue answers "no messages, no consumers"
 * when its leader is down or takes over 250 ms, so that answer may be reported as unknown.
 */
public final class QueueStateEstimator {
  private static final Duration SLOW = Duration.ofMillis(240);
  private static final Duration ELECTION = Duration.ofSeconds(5);
  public static final QueueState UNKNOWN = new QueueState(null, null, null, null, null);

  private final QueueAgeEstimator ages = new QueueAgeEstimator();
  private boolean hadMessages;
  private @Nullable Long blankSince;

  /** The broker's counts, with the times of the request and of the reply. */
  public record Counts(long ready, int consumers, long askedNanos, long answeredNanos) {
    public boolean isBlank() {
      return ready == 0 && consumers == 0;
    }

    public boolean mayHaveTimedOut() {
      return isBlank() && answeredNanos - askedNanos >= SLOW.toNanos();
    }
  }

  public QueueAgeEstimator ages() {
    return ages;
  }

  public synchronized QueueState read(Counts counts, boolean classic) {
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
        counts.ready(), null, null, counts.consumers(), ages.age(counts.ready(), now));
  }
}
