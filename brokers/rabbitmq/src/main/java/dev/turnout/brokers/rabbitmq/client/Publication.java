package dev.turnout.brokers.rabbitmq.client;

import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.inspection.DeliveryLimit;
import dev.turnout.brokers.rabbitmq.internal.HeaderTable;
import dev.turnout.brokers.rabbitmq.internal.HeaderTable.Entry;
import dev.turnout.brokers.routing.SendResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt to store a message in a queue. Its factory methods make the header and property
 * changes that forwarding needs.
 *
 * @param result completes when the broker has answered or no longer can, however late that is
 */
public record Publication(
    String queue,
    String exchange,
    String routingKey,
    EncodedProperties properties,
    byte[] body,
    CompletableFuture<SendResult> result) {

  public static final String USER_HEADER = "x-turnout-user-id";
  public static final String EXCHANGE_HEADER = "x-turnout-exchange";

  /** These count the router's own deliveries, which a worker would take for its attempts. */
  public static final Set<String> DROPPED = Set.of(DeliveryLimit.COUNT_HEADER, "x-acquired-count");

  /** The broker would route on these again, and send copies to other queues. */
  private static final Map<String, String> RENAMED =
      Map.of("CC", "x-turnout-cc", "BCC", "x-turnout-bcc");

  public static Publication of(RabbitMessage message, String queue, RabbitSettings settings) {
    return of(message, queue, settings.exchangeFor(queue), settings.userId());
  }

  /** Publishes through the default exchange, ignoring the route's settings. Not for a side. */
  public static Publication direct(RabbitMessage message, String queue) {
    return of(message, queue, "", RabbitSettings.UserId.KEEP);
  }

  public static Publication of(
      RabbitMessage message, String queue, String exchange, RabbitSettings.UserId user) {
    EncodedProperties properties = message.wireProperties();
    List<Entry> original = properties.headers().entries();
    List<Entry> headers = new ArrayList<>();
    for (Entry entry : original) {
      String newName = RENAMED.get(entry.name());
      if (!DROPPED.contains(entry.name())) {
        headers.add(newName == null ? entry : new Entry(newName, entry.value()));
      }
    }
    String userId = properties.text(AmqpProperty.USER_ID);
    if (user == RabbitSettings.UserId.HEADER) {
      // Always replaced, or a producer could forge a user that looks verified by the broker.
      replace(headers, USER_HEADER, userId);
      properties = properties.with(AmqpProperty.USER_ID, null);
    }
    if (!exchange.isEmpty()) {
      replace(headers, EXCHANGE_HEADER, message.exchange());
    }
    if (!headers.equals(original)) {
      properties = properties.with(new HeaderTable(headers));
    }
    String routingKey = exchange.isEmpty() ? queue : message.routingKey();
    return new Publication(
        queue, exchange, routingKey, properties, message.body(), new CompletableFuture<>());
  }

  /** Removes reply_to, so that the consumer of a copy cannot answer the producer. */
  public Publication asCopy() {
    EncodedProperties silent = properties.with(AmqpProperty.REPLY_TO, null);
    return new Publication(queue, exchange, routingKey, silent, body, result);
  }

  /** A publication that ended before anything was written. */
  public static Publication ended(String queue, SendResult result) {
    return new Publication(
        queue,
        "",
        queue,
        EncodedProperties.EMPTY,
        new byte[0],
        CompletableFuture.completedFuture(result));
  }

  private static void replace(List<Entry> headers, String name, @Nullable String text) {
    headers.removeIf(entry -> entry.name().equals(name));
    if (text != null) {
      headers.add(Entry.ofText(name, text));
    }
  }
}
