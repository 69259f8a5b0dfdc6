package dev.turnout.brokers.rabbitmq;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.rabbitmq.RabbitSettings.RoutingKey;
import dev.turnout.brokers.rabbitmq.RabbitSettings.UserId;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.intake.RabbitIntake;
import dev.turnout.connections.Options;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a RabbitMQ route's or worker's settings. The protocol is AMQP 0-9-1. */
public final class RabbitBrokerType implements BrokerType, IntakeType {
  private static final int PREFETCH = 4000;
  private static final Duration DRAINED_AFTER = Duration.ofSeconds(10);

  @Override
  public List<String> schemes() {
    return List.of("amqp", "amqps");
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    return checked(
        new RabbitSettings(
            url,
            topology,
            tls(url, route),
            route.integer("prefetch", 1, 65_535).orElse(PREFETCH),
            route.choice("routing_key", RoutingKey.class).orElse(RoutingKey.QUEUE),
            route.choice("user_id", UserId.class).orElse(UserId.KEEP),
            route.integer("delivery_limit", -1, Integer.MAX_VALUE).orElse(null),
            route.duration("delayed_retry_max").orElse(null),
            RetryExchange.read(route, topology),
            confirmTimeout(route),
            route.duration("drained_after").orElse(DRAINED_AFTER)),
        route);
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    RabbitSettings settings =
        new RabbitSettings(
            url,
            spec.topology(),
            tls(url, options),
            PREFETCH,
            RoutingKey.QUEUE,
            // With KEEP, dead letters are refused unless the login is an impersonator.
            options.choice("user_id", UserId.class).orElse(UserId.HEADER),
            null,
            null,
            null,
            confirmTimeout(options),
            DRAINED_AFTER);
    return new RabbitIntake(checked(settings, options), spec);
  }

  private static @Nullable Tls tls(Url url, Options route) {
    if (!url.query().isEmpty()) {
      throw route.wrong(
          "broker", "takes no ?options on RabbitMQ; remove them, and put TLS files under tls");
    }
    return Tls.read(route, url, "amqps");
  }

  private static Duration confirmTimeout(Options route) {
    Duration timeout = route.duration("confirm_timeout").orElse(Duration.ofSeconds(30));
    if (timeout.compareTo(Duration.ofSeconds(1)) < 0) {
      throw route.wrong("confirm_timeout", "is too short; use 1s or more");
    }
    return timeout;
  }

  private static RabbitSettings checked(RabbitSettings settings, Options route) {
    settings.topology().refuseGroups(route);
    for (QueueRef queue : settings.topology().all()) {
      if (!AmqpProperty.isShort(queue.name())
          || !AmqpProperty.isShort(settings.exchangeFor(queue.name()))) {
        throw route.wrong("broker", "allows names of up to 255 bytes; shorten " + queue.name());
      }
    }
    return settings;
  }
}
