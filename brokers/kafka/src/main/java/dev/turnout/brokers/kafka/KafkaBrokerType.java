package dev.turnout.brokers.kafka;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.kafka.client.StartOffsets;
import dev.turnout.brokers.kafka.intake.KafkaIntake;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;

/** Reads a Kafka route's settings. */
public final class KafkaBrokerType implements BrokerType, IntakeType {
  private static final Pattern TOPIC = Pattern.compile("(?!\\.{1,2}$)[A-Za-z0-9._-]{1,249}");

  @Override
  public List<String> schemes() {
    return List.of("kafka", "kafkas");
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    checkSource(topology.source(), route);
    for (Side side : Side.values()) {
      checkSide(topology, side, route);
    }
    Duration interval = route.duration("commit_interval").orElse(Duration.ofMillis(100));
    if (interval.compareTo(Duration.ofSeconds(5)) > 0) {
      throw route.wrong("commit_interval", "delays every message that long; use 5s or less");
    }
    return new KafkaSettings(
        servers(url, route),
        topology.withoutOrderRequest(),
        route.choice("delivery", DeliveryMode.class).orElse(DeliveryMode.EXACTLY_ONCE),
        interval,
        route.text("transaction_prefix").orElse("turnout"),
        ClientProperties.read(url, route));
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    checkTopic(spec.queue(), "queue", options);
    if (spec.dlq() != null) {
      checkTopic(spec.dlq(), "dlq", options);
    }
    if (spec.queue().group() == null) {
      throw options.wrong("group", "is missing; give the group that the route names for this side");
    }
    KafkaSettings settings =
        new KafkaSettings(
            servers(url, options),
            spec.topology(),
            DeliveryMode.AT_LEAST_ONCE,
            Duration.ZERO,
            "",
            ClientProperties.read(url, options));
    return new KafkaIntake(settings, spec);
  }

  private static List<String> servers(Url url, Options options) {
    if (!url.path().isEmpty() || !url.query().isEmpty()) {
      throw options.wrong(
          "broker", "has something after the hosts; put Kafka's properties under `client`");
    }
    return url.servers(9092).stream().map(host -> host.name() + ":" + host.port()).toList();
  }

  private static void checkSource(QueueRef source, Options route) {
    checkTopic(source, "source", route);
    if (source.group() == null) {
      throw route.wrong(
          "source",
          "needs a consumer group on Kafka; write {queue: %s, group: turnout, start: earliest}"
              .formatted(source.name()));
    }

    if (source.group().equals(StartOffsets.predecessor(source))) {
      throw route.wrong(
          "source", "starts from its own group; give the router a new group, such as turnout");
    }
  }

  private static void checkSide(Topology topology, Side side, Options route) {
    QueueRef queue = topology.queue(side);
    if (queue != null) {
      checkTopic(queue, side.label(), route);
      if (Objects.equals(queue.group(), topology.source().group())) {
        throw route.wrong(
            side.label(), "has the source's group; the router needs a group of its own");
      }
      if (side == Side.CANDIDATE
          && queue.group() != null
          && queue.group().equals(topology.legacy().group())) {
        throw route.wrong(
            side.label(),
            "has legacy's group, so a rollback could not reclaim its backlog while legacy runs;"
                + " give it another");
      }
    }
    QueueRef dlq = topology.dlqs().get(side);
    if (dlq != null) {
      checkTopic(dlq, side.label(), route);
    }
  }

  private static void checkTopic(QueueRef queue, String key, Options route) {
    if (!TOPIC.matcher(queue.name()).matches()) {
      throw route.wrong(
          key,
          "names '%s', which is no topic name; use up to 249 letters, digits, '.', '_' and '-'"
              .formatted(queue.name()));
    }
  }
}
