package dev.turnout.brokers.kafka;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out whether a record or a topic made writes fail, so that the next try avoids it. */
final class Blame {
  private static final Logger LOG = LoggerFactory.getLogger(Blame.class);

  private final Destinations destinations;
  private final Polled polled;
  private final AtomicReference<Attempt.@Nullable Failure> failure = new AtomicReference<>();

  Blame(Destinations destinations, Polled polled) {
    this.destinations = destinations;
    this.polled = polled;
  }

  /** Keeps the first failure, preferring one about a record. Later ones only follow from it. */
  void note(Attempt.Failure next) {
    failure.updateAndGet(
        first ->
            first == null
                    || (Failures.blamesRecord(next.cause())
                        && !Failures.blamesRecord(first.cause()))
                ? next
                : first);
  }

  Attempt.@Nullable Failure first() {
    return failure.get();
  }

  /**
   * Isolates the record or suspends the topic. Call it once the producer is closed, and so has
   * reported on every record.
   *
   * @param cause the first failure from before the close, since closing fails pending writes too
   */
  void assign(Attempt.@Nullable Failure cause) {
    Attempt.Failure last = failure.getAndSet(null);
    if (last != null && Failures.blamesRecord(last.cause())) {
      KafkaMessage record = last.message();
      polled.suspect(polled.partition(record.partition()), record.offset());
    } else if (cause != null) {
      String reason =
          "a write to topic %s failed: %s".formatted(cause.topic(), Failures.reason(cause.cause()));
      LOG.warn("Routing the open records again, because {}", reason);
      if (cause.cause() instanceof ApiException
          && !(cause.cause() instanceof ApplicationRecoverableException)
          && destinations.freshObstacle(cause.topic(), cause.message().partition()) == null) {
        destinations.suspend(cause.topic(), reason);
      }
    }
  }
}
