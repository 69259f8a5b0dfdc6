package dev.turnout.brokers.rabbitmq.inspection;

import static dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration.DEAD_LETTER_EXCHANGE;
import static dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration.DEAD_LETTER_KEY;
import static dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration.TYPE;

import com.rabbitmq.client.BuiltinExchangeType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Builds new queues' declarations. Destinations copy the source, as the backlog moves there. */
public final class QueueTemplate {
  /** These could lose a side's messages, or are set for each side. */
  private static final List<String> NOT_INHERITED =
      List.of(
          "x-expires",
          "x-max-length",
          "x-max-length-bytes",
          DEAD_LETTER_EXCHANGE,
          DEAD_LETTER_KEY,
          "x-dead-letter-strategy");

  private QueueTemplate() {}

  public static QueueDeclaration of(
      QueueRef queue, RabbitSettings settings, QueueDeclaration source, int serverVersion) {
    Topology topology = settings.topology();
    Map<String, Object> arguments = new HashMap<>();
    Optional<Side> side =
        Stream.of(Side.values()).filter(each -> queue.equals(topology.queue(each))).findFirst();
    if (side.isPresent()) {
      arguments.putAll(source.arguments());
      arguments.keySet().removeAll(NOT_INHERITED);
      arguments.replace("x-overflow", "reject-publish-dlx", "reject-publish");
      deadLetter(side.get(), settings, source, arguments);
    } else if (!isFailureTransport(queue, topology)) {
      copy(source, List.of(TYPE), arguments);
      if (serverVersion >= 4 && "quorum".equals(source.text(TYPE))) {
        arguments.put("x-delivery-limit", -1); // or looking at a dead letter would wear it out
      }
    }
    return new QueueDeclaration(true, false, arguments);
  }

  /**
   * Symfony declares this queue, by default with no arguments, and publishes to it by itself. It
   * also rejects the original of every retry, so legacy must not dead-letter into it.
   */
  static boolean isFailureTransport(QueueRef dlq, Topology topology) {
    return topology.format() == Format.SYMFONY && dlq.equals(topology.dlqs().get(Side.LEGACY));
  }

  private static void deadLetter(
      Side side, RabbitSettings settings, QueueDeclaration source, Map<String, Object> arguments) {
    QueueRef dlq = settings.topology().dlqs().get(side);
    if (dlq != null && (side != Side.LEGACY || !isFailureTransport(dlq, settings.topology()))) {
      arguments.put(DEAD_LETTER_EXCHANGE, "");
      arguments.put(DEAD_LETTER_KEY, dlq.name());
    } else if (side != Side.SHADOW && source.text(DEAD_LETTER_EXCHANGE) != null) {
      copy(source, List.of(DEAD_LETTER_EXCHANGE, DEAD_LETTER_KEY), arguments);
      if (settings.routingKey() == RabbitSettings.RoutingKey.QUEUE) {
        // Otherwise the key would be the new queue's name, which no existing binding knows.
        arguments.putIfAbsent(DEAD_LETTER_KEY, settings.topology().source().name());
      }
    }
    if (arguments.containsKey(DEAD_LETTER_EXCHANGE)) {
      copy(source, List.of("x-dead-letter-strategy"), arguments);
    }
  }

  private static void copy(QueueDeclaration source, List<String> names, Map<String, Object> into) {
    names.forEach(name -> into.computeIfAbsent(name, source.arguments()::get));
  }

  /** Declares the queue's own exchange and binds it. The default exchange needs neither. */
  public static void bind(RabbitConnection connection, String exchange, String queue)
      throws IOException {
    if (!exchange.isEmpty()) {
      connection.call(
          channel -> {
            channel.exchangeDeclare(exchange, BuiltinExchangeType.FANOUT, /* durable= */ true);
            return channel.queueBind(queue, exchange, "");
          });
    }
  }
}
