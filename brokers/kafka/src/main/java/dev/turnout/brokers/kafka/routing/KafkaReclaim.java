package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.brokers.routing.Source;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Opens a side's backlog for reclaim, as a member of that side's group. Kafka lets a non-member's
 * transaction commit any group's offsets, so only a member is fenced when a consumer starts.
 */
public record KafkaReclaim(
    ClusterAdmin cluster, String topic, String group, Supplier<QueueState> probe) {
  /** Longer than a killed reclaimer's session and the delay of a group's first rebalance. */
  private static final Duration JOIN_WITHIN = Duration.ofSeconds(20);

  public Source open() {
    if (probe.get().isEmpty()) {
      return emptySource();
    }
    requireNoConsumers();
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
    DestinationTopics destinations = new DestinationTopics(cluster);
    destinations.lookup(cluster.settings().topology().legacy().name());
    QueueRef queue = new QueueRef(topic, group, null);
    return new KafkaSource(
        cluster, destinations, queue, /* reclaims= */ true, this::requireNoConsumers);
  }

  private void requireNoConsumers() {
    // This comes first, because a killed reclaimer's transaction blocks both sides' consumers.
    cluster.settings().transactionIds(group).abortOrphans(cluster);
    if (!cluster.members(group).stream().allMatch(KafkaClientFactory::isReclaimer)) {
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

  private static Source emptySource() {
    return new PollingSource(Duration.ofSeconds(1)) {
      @Override
      protected @Nullable PolledBatch readBatch() {
        return null;
      }

      @Override
      public void close() {
        // It never joined the group.
      }
    };
  }
}
