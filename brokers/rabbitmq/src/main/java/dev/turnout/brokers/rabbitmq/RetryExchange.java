package dev.turnout.brokers.rabbitmq;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.connections.Options;
import dev.turnout.messages.Format;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Where the workers of Laravel's RabbitMQ driver publish their retries.
 *
 * @param keyPattern the routing key, with {@code %s} for the name of the worker's queue
 */
public record RetryExchange(String name, String keyPattern) {
  /** The retries find their way back without Turnout's bindings. */
  public static final RetryExchange NONE = new RetryExchange("none", "%s");

  /** Null if the route does not say. */
  static @Nullable RetryExchange read(Options route, Topology topology) {
    Optional<String> name = route.text("retry_exchange");
    Optional<String> pattern = route.text("retry_routing_key");
    if (pattern.isPresent() && name.orElse(NONE.name).equals(NONE.name)) {
      throw route.wrong("retry_routing_key", "needs an exchange's name in retry_exchange");
    }
    if (name.isEmpty()) {
      return null;
    }
    if (topology.format() != Format.LARAVEL) {
      throw route.wrong("retry_exchange", "is only for `format: laravel`; remove it");
    }
    RetryExchange exchange = new RetryExchange(name.get(), pattern.orElse(NONE.keyPattern));
    if (!AmqpProperty.isShort(exchange.name)
        || !topology.all().stream().map(exchange::keyOf).allMatch(AmqpProperty::isShort)) {
      throw route.wrong("retry_exchange", "allows a name and keys of up to 255 bytes");
    }
    return exchange;
  }

  /** The driver removes a key's leading dots. */
  public String keyOf(QueueRef queue) {
    return keyPattern.replace("%s", queue.name()).replaceFirst("^\\.+", "");
  }
}
