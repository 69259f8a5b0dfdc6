package dev.turnout.brokers.rabbitmq;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.Capabilities;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.rabbitmq.intake.WaitQueues;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The settings of one RabbitMQ route.
 *
 * @param deliveryLimit what a policy sets on the source, which AMQP does not show; -1 for none
 * @param delayedRetryMax the longest that a policy delays the sides' retries; null if not stated
 * @param drainedAfter how long consumers are given to finish what they hold, which AMQP does not
 *     show
 */
public record RabbitSettings(
    Url url,
    Topology topology,
    @Nullable Tls tls,
    int prefetch,
    RoutingKey routingKey,
    UserId userId,
    @Nullable Integer deliveryLimit,
    @Nullable Duration delayedRetryMax,
    @Nullable RetryExchange retryExchange,
    Duration confirmTimeout,
    Duration drainedAfter)
    implements BrokerSettings {

  /** The routing key that consumers see. */
  public enum RoutingKey {
    QUEUE,
    ORIGINAL
  }

  /** Whether a message's {@code user_id} stays a property or moves to a header. */
  public enum UserId {
    KEEP,
    HEADER
  }

  @Override
  public Broker open() {
    return new RabbitBroker(this);
  }

  @Override
  public Capabilities capabilities() {
    return new Capabilities(
        /* keepsKeyOrder= */ false, /* countsEveryConsumer= */ false, drainedAfter);
  }

  @Override
  public List<String> retryQueues(QueueRef queue) {
    List<String> names = new ArrayList<>(new WaitQueues(queue.name()).names());
    if (topology.format() == Format.LARAVEL) {
      names.add(queue.name() + ".delay.*");
    }
    return names;
  }

  @Override
  public String namespace() {
    return servers().stream()
        .map(server -> server.name().toLowerCase(Locale.ROOT) + ":" + server.port())
        .sorted()
        .collect(Collectors.joining(",", "amqp://", "/" + virtualHost()));
  }

  public List<Url.Host> servers() {
    return url.servers(tls == null ? 5672 : 5671);
  }

  public String virtualHost() {
    return url.path().isEmpty() ? "/" : url.path();
  }

  public String missing(String queue) {
    return "Queue %s does not exist in virtual host '%s'.".formatted(queue, virtualHost());
  }

  /** The exchange to publish to: the default, or the queue's own fanout to keep the routing key. */
  public String exchangeFor(String queue) {
    boolean own =
        routingKey == RoutingKey.ORIGINAL
            && topology.destinations().contains(QueueRef.named(queue));
    return own ? "turnout." + queue : "";
  }
}
