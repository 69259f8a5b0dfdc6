package dev.turnout.brokers.kafka;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.PollingSource;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.Source;
import java.time.Duration;
import java.util.function.Supplier;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Opens a side's backlog for reclaim, as a member of that side's group. Kafka lets a non-member's
 * transaction commit any group's offsets, so only a member is fenced when a consumer starts.
 */
final class Reclaim {
  /** Longer than a killed reclaimer's session and the delay of a group's first rebalance. */
  private static final Duration JOIN_WITHIN = Duration.ofSeconds(20);

  private final KafkaSettings settings;
  private final Clients clients;
  private final Cluster cluster;
  private final String topic;
  private final String group;
  private final Supplier<QueueState> probe;

  Reclaim(
      KafkaSettings settings,
      Clients clients,
      Cluster cluster,
      String topic,
      String group,
      Supplier<QueueState> probe) {
    this.settings = settings.exactlyOnce();
    this.clients = clients;
    this.cluster = cluster;
    this.topic = topic;
    this.group = group;
    this.probe = probe;
  }

  Source open() {
    if (probe.get().isEmpty()) {
      return nothing();
    }
    admit();
    KafkaSource source = join();
    try {
      if (!source.awaitRecords(JOIN_WITHIN)) {
        throw new BrokerException(
            "Group %s gave the reclaim no records of topic %s in time.".formatted(group, topic));
      }
      return source;
    } catch (BrokerException e) {
      source.close();
      throw e;
    }
  }

  private KafkaSource join() {
    Destinations destinations = new Destinations(cluster);
    destinations.look(settings.topology().legacy().name());
    try {
      return new KafkaSource(
          settings,
          clients,
          cluster,
          destinations,
          topic,
          group,
          limit -> clients.reclaimer(group, limit),
          this::admit);
    } catch (KafkaException e) {
      throw Failures.of("join group " + group, e);
    }
  }

  private void admit() {
    // This comes first, because a killed reclaimer's transaction blocks both sides' consumers.
    settings.transactionIds(group).abortOrphans(cluster);
    if (!cluster.members(group).stream().allMatch(Clients::isReclaimer)) {
      Long waiting = probe.get().ready();
      throw new BrokerException(
          "Group %s still has consumers. Stopping them would recover %s from topic %s."
              .formatted(group, messages(waiting), topic));
    }
  }

  private static String messages(@Nullable Long count) {
    if (count == null) {
      return "the waiting messages";
    }
    return count + (count == 1 ? " message" : " messages");
  }

  private static Source nothing() {
    return new PollingSource(Duration.ofSeconds(1)) {
      @Override
      protected @Nullable Look look() {
        return null;
      }

      @Override
      public void close() {
        // It never joined the group.
      }
    };
  }
}
