package dev.turnout.spring.listeners;

import dev.turnout.spring.listeners.KafkaDelivery.Place;
import dev.turnout.spring.listeners.KafkaDelivery.Stage;
import dev.turnout.worker.OutcomeReporter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's attempts that are not yet reported. An error handler, a {@code nack} and a
 * rollback all move the consumer back to a record that they want again, so its position gives the
 * outcome. Only the consumer's thread uses this.
 */
final class KafkaDeliveries {
  private final OutcomeReporter reporter;
  private final List<KafkaDelivery> open = new ArrayList<>();
  private final Map<Place, Integer> earlierAttempts = new ConcurrentHashMap<>();
  private @Nullable KafkaDelivery latest;

  KafkaDeliveries(OutcomeReporter reporter) {
    this.reporter = reporter;
  }

  @Nullable KafkaDelivery latest() {
    return latest;
  }

  /** A batch's error handler tries it again without moving the consumer. */
  KafkaDelivery begin(List<ConsumerRecord<?, ?>> records) {
    Set<Place> places = records.stream().map(Place::of).collect(Collectors.toSet());
    for (KafkaDelivery earlier : open) {
      if (earlier.hasFailed()
          && earlier.records.stream().map(Place::of).anyMatch(places::contains)) {
        earlier.report(places::contains);
      }
    }
    KafkaDelivery delivery = new KafkaDelivery(reporter, records, earlierAttempts);
    open.add(delivery);
    latest = delivery;
    return delivery;
  }

  KafkaDelivery takeOut(KafkaDelivery batch, ConsumerRecord<?, ?> record) {
    KafkaDelivery own = batch.takeOut(record);
    open.add(own);
    return own;
  }

  /** Call when the container has dealt with what has ended, and before it polls again. */
  void report(Consumer<?, ?> consumer) {
    for (KafkaDelivery delivery : open) {
      if (delivery.is(Stage.ENDED)) {
        delivery.report(place -> comesAgain(place, consumer));
      }
    }
    open.removeIf(delivery -> delivery.is(Stage.REPORTED));
  }

  private static boolean comesAgain(Place place, Consumer<?, ?> consumer) {
    try {
      return consumer.position(place.partition()) <= place.offset();
    } catch (IllegalStateException | KafkaException e) {
      // The partition has gone to another consumer, or this one is stopping.
      return true;
    }
  }

  /** The container's next round begins with the failures that futures have handed back. */
  void endRound(Consumer<?, ?> consumer) {
    report(consumer);
    latest = null;
    open.forEach(delivery -> delivery.advance(Stage.HANDED_BACK, Stage.ENDED));
  }
}
