package dev.turnout.brokers.rabbitmq.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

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
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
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
  private final Map<RetryExchange, Attempt> attempts = new HashMap<>();

  /**
   * @param refusal null unless the jobs that need these bindings must wait
   */
  private record Attempt(@Nullable String refusal, Stopwatch age) {}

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
  }

  /** Binds what a job's retries need. Returns why the job must wait, or null if it may be sent. */
  public @Nullable String prepareFor(RabbitMessage job) {
    if (!wanted) {
      return null;
    }
    try {
      return Stream.concat(Stream.ofNullable(configured), shownBy(job).stream())
          .map(this::prepare)
          .filter(Objects::nonNull)
          .findFirst()
          .orElse(null);
    } catch (BrokerException e) {
      return String.valueOf(e.getMessage());
    }
  }

  private synchronized @Nullable String prepare(RetryExchange exchange) {
    Attempt last = attempts.get(exchange);
    if (last == null) {
      return attempts.size() < MOST_PATTERNS ? attempt(exchange) : null;
    }
    return last.refusal() == null || last.age().isUnder(ASK_AGAIN)
        ? last.refusal()
        : attempt(exchange);
  }

  /**
   * Makes the bindings again, in case they were deleted. Only the route's own setting can fail the
   * check, since the job that showed an exchange may be gone.
   */
  public synchronized List<Finding> check() {
    attempts.values().removeIf(attempt -> attempt.refusal() != null);
    List.copyOf(attempts.keySet()).stream()
        .filter(exchange -> !exchange.equals(configured))
        .forEach(this::attempt);
    String refusal = wanted && configured != null ? attempt(configured) : null;
    return refusal == null
        ? List.of()
        : List.of(new Finding(Finding.Kind.UNUSABLE, QueueRef.named(source), refusal));
  }

  /** Every way in which the driver could have made the job's key from a queue's name. */
  private List<RetryExchange> shownBy(RabbitMessage job) {
    String key = job.routingKey();
    // An empty key is not made from a name, so retries have it too, and come the same way.
    if (job.exchange().isEmpty() || key.isEmpty() || !isFromDriver(job)) {
      return List.of();
    }
    // A side's name is in a retry's key, and in every key where legacy kept the original queue.
    String name =
        Stream.concat(Stream.of(source), sides.stream().map(QueueRef::name))
            .filter(key::contains)
            .max(Comparator.comparingInt(String::length))
            .orElse(null);
    // In a binding these would be wildcards.
    if (name == null || key.contains("#") || key.contains("*")) {
      return List.of(new RetryExchange(job.exchange(), "%s"));
    }
    List<RetryExchange> ways = new ArrayList<>();
    for (int at = key.indexOf(name); at >= 0; at = key.indexOf(name, at + 1)) {
      String pattern = key.substring(0, at) + "%s" + key.substring(at + name.length());
      ways.add(new RetryExchange(job.exchange(), pattern));
    }
    return ways;
  }

  /** A dead letter names a dead-letter exchange, unless it is from the driver's own delay queue. */
  private static boolean isFromDriver(RabbitMessage job) {
    if (job.header(LaravelHeader.NAME) == null) {
      return false;
    }
    String diedIn = job.header("x-first-death-queue");
    return diedIn == null || diedIn.contains(".delay.");
  }

  /** Returns why jobs must wait, or null. */
  private @Nullable String attempt(RetryExchange exchange) {
    String refusal = null;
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
      // An old job can name a deleted exchange. One that hashes keys takes no names, and needs
      // none.
      boolean harmless = reply.isMissing() || reply.isPreconditionFailure();
      if (!harmless || exchange.equals(configured)) {
        refusal =
            ("Laravel's retries would be dropped, so jobs wait. Turnout cannot %s, which takes read on"
                    + " the exchange, and write on the source and the sides: %s. If the sides' keys"
                    + " already lead to a queue, as on a fanout, set `retry_exchange: none`.")
                .formatted(doing, reply.detail())
                .replaceAll("\\p{Cc}", " ");
      }
    }
    attempts.put(exchange, new Attempt(refusal, Stopwatch.started()));
    return refusal;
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
                // A fanout ignores keys, so an exchange in between lets only the sides' keys pass.
                String filter = "turnout.retries." + UUID.nameUUIDFromBytes(source.getBytes(UTF_8));
                channel.exchangeDeclare(
                    filter, "direct", /* durable= */ true, /* autoDelete= */ true, Map.of());
                channel.queueBind(source, filter, key);
                channel.exchangeBind(filter, through.name(), key, NO_HEADERS_MATCH);
                return channel.queueUnbind(side.name(), through.name(), key);
              });
    }
  }
}
