package dev.turnout.brokers.rabbitmq.routing;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.rabbitmq.RetryExchange;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.messages.Format;
import dev.turnout.messages.formats.LaravelHeader;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives the retries of Laravel's RabbitMQ driver a way back. Its worker publishes a retry to the
 * producers' exchange, with a key made from the name of the queue that it reads, and the broker
 * drops it unless that key is bound. AMQP does not list bindings, and one more to another queue
 * would double each retry, so this binds only what the route asks for. Thread-safe.
 */
public final class RetryBindings {
  /** Other exchanges ignore these. A headers exchange would take none as matching every message. */
  private static final Map<String, Object> NO_HEADERS_MATCH =
      Map.of("x-match", "all", "turnout-retries", true);

  private static final String HOLDS = " Retries may be dropped, so a plan does not advance.";
  private static final String OR_NONE =
      "If it has no exchange, or you have bound the sides' keys yourself, set `retry_exchange: none`.";

  private final Topology topology;
  private final @Nullable RetryExchange exchange;
  private volatile @Nullable String refusal;

  /** How the first job came that does not fit the route's settings. */
  private volatile @Nullable String unexpected;

  /** Set by a job that fits them, after which others are another publisher's. */
  private volatile boolean settled;

  /**
   * @param exchange null if the route does not say
   */
  public RetryBindings(Topology topology, @Nullable RetryExchange exchange) {
    this.topology = topology;
    this.exchange = exchange;
    settled = topology.format() != Format.LARAVEL || RetryExchange.NONE.equals(exchange);
  }

  /** Compares a job from the source with the route's settings, and returns it unchanged. */
  public RabbitMessage observe(RabbitMessage job) {
    if (!settled && !job.exchange().isEmpty() && job.header(LaravelHeader.NAME) != null) {
      if (exchange != null
          && job.exchange().equals(exchange.name())
          && job.routingKey().equals(exchange.keyOf(topology.source()))) {
        settled = true;
      } else if (unexpected == null && !isRetry(job)) {
        unexpected =
            "Laravel's jobs come through exchange %s with the key %s."
                .formatted(job.exchange(), job.routingKey())
                .replaceAll("\\p{Cc}", " ");
      }
    }
    return job;
  }

  private boolean isRetry(RabbitMessage job) {
    return exchange != null
        && job.exchange().equals(exchange.name())
        && keys(exchange).contains(job.routingKey());
  }

  private List<String> keys(RetryExchange through) {
    QueueRef candidate = topology.candidate();
    return (candidate == null ? List.of(topology.legacy()) : List.of(topology.legacy(), candidate))
        .stream().map(through::keyOf).toList();
  }

  /** Why a retry may have no way back; null if nothing shows that. */
  public @Nullable String risk() {
    String refused = refusal;
    if (refused != null) {
      return refused + HOLDS;
    }
    return settled || unexpected == null
        ? null
        : unexpected
            + HOLDS
            + " Set retry_exchange and retry_routing_key to the driver's exchange and exchange_routing_key. "
            + OR_NONE;
  }

  /** Makes the bindings. What it finds is a warning, since the jobs must still be routed. */
  public List<Finding> check(RabbitConnection connection) {
    if (exchange != null && !exchange.equals(RetryExchange.NONE)) {
      refusal = bind(connection, exchange);
    }
    String text = risk();
    if (text == null && exchange == null && !settled) {
      text =
          "If Laravel's RabbitMQ driver has an exchange, name it as retry_exchange, or the broker drops the sides' retries. "
              + OR_NONE;
    }
    return text == null
        ? List.of()
        : List.of(new Finding(Finding.Kind.WARNING, topology.source(), text));
  }

  /**
   * Binds to the source, since a wildcard or a fanout may already lead there, and a queue gets a
   * message once however many of its bindings match. Returns the broker's refusal, or null.
   */
  private @Nullable String bind(RabbitConnection connection, RetryExchange through) {
    String source = topology.source().name();
    try {
      for (String key : keys(through)) {
        connection.call(
            channel -> channel.queueBind(source, through.name(), key, NO_HEADERS_MATCH));
      }
      return null;
    } catch (IOException e) {
      String doing = "bind queue %s to exchange %s".formatted(source, through.name());
      CloseReply reply = CloseReply.in(e);
      if (!reply.isAboutChannel()) {
        throw RabbitErrors.during(doing, e);
      }
      return "Cannot %s, which takes read on the exchange and write on the queue: %s."
          .formatted(doing, reply.detail());
    }
  }
}
