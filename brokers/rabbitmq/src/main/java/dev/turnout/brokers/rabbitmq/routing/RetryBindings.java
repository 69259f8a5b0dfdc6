package dev.turnout.brokers.rabbitmq.routing;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.client.RabbitMessage;
import dev.turnout.brokers.routing.Send;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.formats.LaravelHeader;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Gives the retries of Laravel's RabbitMQ driver a way back. Its worker publishes a retry to the
 * producers' exchange, with a routing key made from the name of the queue that it reads. Nothing
 * binds that key for a side, so the broker would drop the job. AMQP does not list bindings, so the
 * exchange and the key's pattern are learnt from the jobs, before they reach the side.
 */
final class RetryBindings {
  /** A side that was deleted and declared again has lost its bindings. */
  private static final Duration RENEW_EVERY = Duration.ofSeconds(30);

  /** The driver has one pattern. Further keys are other publishers', and must not pile up. */
  private static final int MOST_PATHS = 64;

  private record Path(String exchange, String key, String side) {}

  private final Topology topology;
  private final RabbitConnection connection;
  private final Set<Path> known = new HashSet<>();
  private final Set<Path> bound = new HashSet<>();
  private final Stopwatch sinceRenewed = Stopwatch.started();

  RetryBindings(Topology topology, RabbitConnection connection) {
    this.topology = topology;
    this.connection = connection;
  }

  /** Throws if a retry would have no way back, so that the jobs stay in the source. */
  void ensure(List<Send> sends) {
    if (sinceRenewed.lap(RENEW_EVERY)) {
      bound.clear();
    }
    Set<Path> paths = new LinkedHashSet<>();
    for (Send send : sends) {
      if (send.message() instanceof RabbitMessage job
          && !job.exchange().isEmpty()
          && job.header(LaravelHeader.NAME) != null) {
        paths.add(new Path(job.exchange(), job.routingKey(), send.destination().name()));
        // A rollback or a replay can give legacy any job, and no longer shows its exchange.
        paths.add(new Path(job.exchange(), job.routingKey(), topology.legacy().name()));
      }
    }
    for (Path path : paths) {
      if (!bound.contains(path) && (known.size() < MOST_PATHS || known.contains(path))) {
        known.add(path);
        tryToBind(path);
      }
    }
  }

  private void tryToBind(Path path) {
    try {
      bind(path);
      bound.add(path);
    } catch (IOException e) {
      // A side that is missing or down refuses the job too.
      if (CloseReply.in(e).code() != AMQP.NOT_FOUND) {
        throw RabbitErrors.during(
            "bind exchange %s for the retries of Laravel's workers on %s"
                .formatted(path.exchange(), path.side()),
            e);
      }
    }
  }

  /**
   * On another type of exchange, the key may already match the source's binding, and a second queue
   * would get each retry again. A queue gets a message once however many of its bindings match, so
   * there the retry returns to the source.
   */
  private void bind(Path path) throws IOException {
    String queue = isDirect(path.exchange()) ? path.side() : topology.source().name();
    for (String key : retryKeys(path)) {
      connection.call(channel -> channel.queueBind(queue, path.exchange(), key));
    }
  }

  /** The side's name alone, which is the driver's default, and in each place of the source's. */
  private List<String> retryKeys(Path path) {
    String source = topology.source().name();
    String key = path.key();
    List<String> keys = new ArrayList<>(List.of(path.side()));
    // A retry that came through the source already has a side's key.
    if (topology.destinations().stream().noneMatch(side -> isRetryKey(key, side.name()))) {
      for (int at = key.indexOf(source); at >= 0; at = key.indexOf(source, at + 1)) {
        keys.add(key.substring(0, at) + path.side() + key.substring(at + source.length()));
      }
    }
    return keys.stream().distinct().filter(AmqpProperty::isShort).toList();
  }

  private boolean isRetryKey(String key, String side) {
    return key.contains(side) && !topology.source().name().contains(side);
  }

  /** Only a declaration shows an exchange's type. This is the one that the driver makes. */
  private boolean isDirect(String exchange) throws IOException {
    connection.call(channel -> channel.exchangeDeclarePassive(exchange));
    try {
      connection.call(
          channel ->
              channel.exchangeDeclare(exchange, BuiltinExchangeType.DIRECT, /* durable= */ true));
      return true;
    } catch (IOException e) {
      CloseReply reply = CloseReply.in(e);
      if (!reply.isPreconditionFailure()) {
        throw e;
      }
      // The broker compares the type first, so any other difference leaves it direct.
      return !reply.text().contains("inequivalent arg 'type'");
    }
  }
}
