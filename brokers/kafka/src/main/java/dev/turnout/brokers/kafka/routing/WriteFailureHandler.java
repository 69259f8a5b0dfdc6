package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.ApplicationRecoverableException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Works out whether a record or a topic made writes fail, so that the next try avoids it. */
final class WriteFailureHandler {
  private static final Logger LOG = LoggerFactory.getLogger(WriteFailureHandler.class);

  private final DestinationTopics destinations;
  private final PolledBatches polled;
  private final AtomicReference<BatchSendAttempt.@Nullable FailedWrite> failure =
      new AtomicReference<>();

  WriteFailureHandler(DestinationTopics destinations, PolledBatches polled) {
    this.destinations = destinations;
    this.polled = polled;
  }

  /** Keeps the first failure, preferring one about a record. Later ones only follow from it. */
  void recordFailure(BatchSendAttempt.FailedWrite next) {
    failure.updateAndGet(
        first ->
            first == null
                    || (KafkaErrors.isAboutRecord(next.cause())
                        && !KafkaErrors.isAboutRecord(first.cause()))
                ? next
                : first);
  }

  BatchSendAttempt.@Nullable FailedWrite first() {
    return failure.get();
  }

  /**
   * Isolates the record or suspends the topic. Call it once the producer is closed, and so has
   * reported on every record.
   *
   * @param cause the first failure from before the close, since closing fails pending writes too
   */
  void avoidCause(BatchSendAttempt.@Nullable FailedWrite cause) {
    BatchSendAttempt.FailedWrite last = failure.getAndSet(null);
    if (last != null && KafkaErrors.isAboutRecord(last.cause())) {
      KafkaMessage record = last.message();
      polled.suspect(polled.partition(record.partition()), record.offset());
    } else if (cause != null) {
      String reason =
          "a write to topic %s failed: %s"
              .formatted(cause.topic(), KafkaErrors.reason(cause.cause()));
      LOG.warn("Routing the open records again, because {}", reason);
      if (cause.cause() instanceof ApiException
          && !(cause.cause() instanceof ApplicationRecoverableException)
          && destinations.freshObstacle(cause.topic(), cause.message().partition()) == null) {
        destinations.suspend(cause.topic(), reason);
      }
    }
  }
}
