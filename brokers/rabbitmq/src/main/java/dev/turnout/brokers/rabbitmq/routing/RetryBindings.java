package dev.turnout.brokers.rabbitmq.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.rabbitmq.RetryExchange;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Format;
import dev.turnout.messages.formats.LaravelHeader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the retries of Laravel's RabbitMQ driver a way back. Its worker publishes a retry to the
 * producers' exchange, with a key made from the name of the queue that it reads, and the broker
 * drops it unless that key is bound. A job shows the exchange and how keys are made, so the sides'
 * keys are bound before it is sent on. Thread-safe.
 */
public final class RetryBindings {
  /** Other exchanges ignore these. A headers exchange would take none as matching every message. */
  private static final Map<String, Object> NO_HEADERS_MATCH =
      Map.of("x-match", "all", "turnout-retries", true);

  /** The driver has one key pattern. This bounds what a publisher with endless keys can cause. */
  private static final int MOST_PATTERNS = 50;

  private static final Duration ASK_AGAIN = Duration.ofSeconds(2);

  private final String source;
  private final List<QueueRef> sides;
  private final boolean wanted;
  private final @Nullable RetryExchange configured;
  private final Supplier<RabbitConnection> connection;
  private final Set<RetryExchange> known = new HashSet<>();
  private final Set<RetryExchange> unbound = new HashSet<>();
  private final Stopwatch sinceFailed = new Stopwatch();
  private @Nullable String failure;

  /**
   * @param configured null if the route does not say
   */
  public RetryBindings(
      Topology topology,
      @Nullable RetryExchange configured,
      Supplier<RabbitConnection> connection) {
    source = topology.source().name();
    QueueRef candidate = topology.candidate();
    sides = candidate == null ? List.of(topology.legacy()) : List.of(topology.legacy(), candidate);
    wanted = topology.format() == Format.LARAVEL && !RetryExchange.NONE.equals(configured);
    this.configured = configured;
    this.connection = connection;
    if (wanted && configured != null) {
      learn(configured);
    }
  }

  /** Binds what a job's retries need. Returns why the job must wait, or null if it may be sent. */
  public @Nullable String prepareFor(RabbitMessage job) {
    if (!wanted) {
      return null;
    }
    synchronized (this) {
      shownBy(job).forEach(this::learn);
      if (!unbound.isEmpty() && !sinceFailed.isUnder(ASK_AGAIN)) {
        try {
          failure = bindAll();
        } catch (BrokerException e) {
          failure = String.valueOf(e.getMessage());
        }
        if (failure != null) {
          sinceFailed.start();
        }
      }
      return unbound.isEmpty() ? null : failure;
    }
  }

  /** Makes the bindings again, in case they were deleted. */
  public synchronized List<Finding> check() {
    unbound.addAll(known);
    failure = bindAll();
    return failure == null
        ? List.of()
        : List.of(new Finding(Finding.Kind.UNUSABLE, QueueRef.named(source), failure));
  }

  private void learn(RetryExchange exchange) {
    if (known.size() < MOST_PATTERNS && known.add(exchange)) {
      unbound.add(exchange);
    }
  }

  /** Every way in which the driver could have made the job's key from the source's name. */
  private List<RetryExchange> shownBy(RabbitMessage job) {
    String key = job.routingKey();
    if (job.exchange().isEmpty() || !isFromDriver(job) || isRetry(key)) {
      return List.of();
    }
    List<RetryExchange> ways = new ArrayList<>();
    // In a binding these would be wildcards.
    if (!key.contains("#") && !key.contains("*")) {
      for (int at = key.indexOf(source); at >= 0; at = key.indexOf(source, at + 1)) {
        String pattern = key.substring(0, at) + "%s" + key.substring(at + source.length());
        ways.add(new RetryExchange(job.exchange(), pattern));
      }
    }
    return ways.isEmpty() ? List.of(new RetryExchange(job.exchange(), "%s")) : ways;
  }

  /** A dead letter names a dead-letter exchange, unless it is from the driver's own delay queue. */
  private static boolean isFromDriver(RabbitMessage job) {
    if (job.header(LaravelHeader.NAME) == null) {
      return false;
    }
    String diedIn = job.header("x-first-death-queue");
    return diedIn == null || diedIn.contains(".delay.");
  }

  private boolean isRetry(String key) {
    return sides.stream()
        .anyMatch(side -> key.contains(side.name()) && !source.contains(side.name()));
  }

  /** Returns the broker's refusal, or null. */
  private @Nullable String bindAll() {
    for (RetryExchange exchange : List.copyOf(unbound)) {
      try {
        for (QueueRef side : sides) {
          bind(exchange, side);
        }
      } catch (IOException e) {
        String doing = "bind queue %s to exchange %s".formatted(source, exchange.name());
        CloseReply reply = CloseReply.in(e);
        if (!reply.isAboutChannel()) {
          throw RabbitErrors.during(doing, e);
        }
        if (!reply.isMissing() || exchange.equals(configured)) {
          return ("Laravel's retries would be dropped, so jobs wait. Turnout cannot %s, which takes"
                  + " read on the exchange, and write on the source and the sides: %s. If you have"
                  + " bound the sides' keys yourself, set `retry_exchange: none`.")
              .formatted(doing, reply.detail())
              .replaceAll("\\p{Cc}", " ");
        }
        // An old job can name an exchange that has since been deleted.
        known.remove(exchange);
      }
      unbound.remove(exchange);
    }
    return null;
  }

  /**
   * Binds to the source, since a wildcard or a fanout may already lead there, and a queue gets a
   * message once however many of its bindings match. AMQP does not list bindings, and one of the
   * same key to the side would double each retry, so any such binding is replaced.
   */
  private void bind(RetryExchange through, QueueRef side) throws IOException {
    String key = through.keyOf(side);
    if (AmqpProperty.isShort(key) && !key.equals(through.keyOf(QueueRef.named(source)))) {
      connection
          .get()
          .call(
              channel -> {
                channel.queueBind(source, through.name(), key, NO_HEADERS_MATCH);
                return channel.queueUnbind(side.name(), through.name(), key);
              });
    }
  }
}
