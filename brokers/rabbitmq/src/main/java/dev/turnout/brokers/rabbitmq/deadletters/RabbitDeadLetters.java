package dev.turnout.brokers.rabbitmq.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.ConfirmingPublisher;
import dev.turnout.brokers.rabbitmq.client.Publication;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.rabbitmq.client.SingleAckConsumer;
import dev.turnout.brokers.rabbitmq.inspection.DeliveryLimit;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.inspection.RabbitQueueInspector;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.brokers.routing.SendResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Pages through a dead-letter queue. AMQP cannot browse, so each letter stays unacknowledged until
 * this closes. It subscribes, so that the arrival counter sees a consumer when the depth falls.
 */
public final class RabbitDeadLetters implements DeadLetterReader {
  private static final Logger LOG = LoggerFactory.getLogger(RabbitDeadLetters.class);
  private static final int PAGE_LETTERS = 100;
  private static final Duration PAGE_WAIT = Duration.ofMillis(500);

  private final RabbitSettings settings;
  private final String queue;
  private final RabbitQueueInspector inspector;
  private final QueueDeclaration declaration;
  private final DeliveryLimit limit;
  private final ConfirmingPublisher publisher;
  private final long size;
  private final Map<String, Integer> equalLetters = new HashMap<>();
  private final Map<String, SingleAckConsumer.Item> page = new LinkedHashMap<>();
  private @Nullable SingleAckConsumer consumer;
  private long given;

  public RabbitDeadLetters(
      RabbitSettings settings,
      String queue,
      RabbitQueueInspector inspector,
      long size,
      QueueDeclaration declaration,
      ConfirmingPublisher publisher) {
    this.settings = settings;
    this.queue = queue;
    this.inspector = inspector;
    this.size = size;
    this.declaration = declaration;
    this.publisher = publisher;
    limit = inspector.deliveryLimit(queue, declaration);
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public @Nullable String costOfLooking() {
    if (declaration.isClassic()) {
      return null;
    }
    return declaration.known() && limit.exists()
        ? "Each look at a letter counts toward the delivery limit of %d on queue %s; one that has used half of it is published again at the back."
            .formatted(limit.returns(), queue)
        : "Each look at a letter counts toward any delivery limit that a policy sets on queue %s."
            .formatted(queue);
  }

  @Override
  public boolean holdsLetters() {
    return true;
  }

  @Override
  public List<DeadLetter> next() {
    if (given == size) {
      return List.of();
    }
    if (consumer == null) {
      consumer =
          new SingleAckConsumer(
              settings, "dead letters", queue, (int) Math.min(size, PAGE_LETTERS), true);
    }
    republishNearLimit(consumer, page.values());
    page.clear();
    List<DeadLetter> letters = new ArrayList<>();
    for (SingleAckConsumer.Item item : await(consumer)) {
      String id = id(item.message());
      page.put(id, item);
      letters.add(FailureHistory.letter(id, item.message(), settings));
    }
    given = letters.isEmpty() ? size : given + letters.size();
    return letters;
  }

  /** Empty only when the letters have gone elsewhere, as to another consumer. */
  private List<SingleAckConsumer.Item> await(SingleAckConsumer from) {
    int most = (int) Math.min(size - given, PAGE_LETTERS);
    long deadline = System.nanoTime() + RabbitConnector.CALL_TIMEOUT.toNanos();
    boolean more = true;
    while (System.nanoTime() - deadline < 0) {
      List<SingleAckConsumer.Item> items = from.take(most, PAGE_WAIT);
      if (!items.isEmpty() || !more) {
        return items;
      }
      more = inspector.count(queue).getMessageCount() != 0;
    }
    throw new BrokerException(
        "Queue "
            + queue
            + " has letters but delivers none; another consumer may be its active one.");
  }

  /** AMQP gives a message no id, so this hashes its properties and body. */
  private String id(RabbitMessage letter) {
    RabbitMessage lasting = letter.without(Publication.DROPPED::contains);
    String content = hash(lasting.wireProperties().bytes()) + hash(letter.body());
    String id = hash(content.getBytes(UTF_8));
    int nth = equalLetters.merge(id, 1, Integer::sum);
    return nth == 1 ? id : id + "-" + nth;
  }

  private static String hash(byte[] bytes) {
    return UUID.nameUUIDFromBytes(bytes).toString().substring(24);
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    if (consumer != null) {
      for (DeadLetter letter : letters) {
        SingleAckConsumer.Item item = page.remove(letter.id());
        if (item != null) {
          consumer.acknowledge(item);
        }
      }
    }
  }

  /** Publishes letters near the delivery limit again, so that browsing never gets them dropped. */
  private void republishNearLimit(SingleAckConsumer from, Collection<SingleAckConsumer.Item> kept) {
    List<SingleAckConsumer.Item> nearLimit =
        kept.stream()
            .filter(
                item ->
                    declaration.known()
                        && limit.exists()
                        && DeliveryLimit.timesReturned(item.message()) >= limit.returns() / 2)
            .toList();
    if (nearLimit.isEmpty()) {
      return;
    }
    List<Publication> again =
        nearLimit.stream().map(item -> Publication.direct(item.message(), queue)).toList();
    publisher.write(again);
    List<SendResult> results = publisher.results(again).join();
    for (int i = 0; i < nearLimit.size(); i++) {
      if (results.get(i) instanceof SendResult.Confirmed) {
        from.acknowledge(nearLimit.get(i));
      }
    }
    results.stream()
        .filter(result -> !(result instanceof SendResult.Confirmed))
        .findFirst()
        .ifPresent(
            result ->
                LOG.warn(
                    "Letters in queue {} are near its delivery limit, and could not be renewed: {}",
                    queue,
                    result));
  }

  @Override
  public void close() {
    try (publisher;
        SingleAckConsumer closing = consumer) {
      if (closing != null && closing.isAlive() && limit.exists()) {
        List<SingleAckConsumer.Item> kept = new ArrayList<>(page.values());
        kept.addAll(closing.stop());
        republishNearLimit(closing, kept);
      }
    } catch (BrokerException e) {
      LOG.debug("The letters go back as they are", e);
    }
  }
}
