package dev.turnout.brokers.kafka.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/** Keeps the latch in the metadata of an offset, committed for a group that nothing joins. */
public record KafkaLatch(ClusterAdmin cluster, String topic) implements LatchSlot {
  /** Past every record, so that no monitor sees the group lag. */
  private static final long OFFSET = 1L << 62;

  @Override
  public @Nullable String read() {
    TopicPartition first = new TopicPartition(topic, 0);
    try {
      OffsetAndMetadata found = cluster.commits(group(), List.of(first)).get(first);
      return found == null ? null : found.metadata();
    } catch (BrokerException e) {
      throw explained(e);
    }
  }

  @Override
  public void write(String text) {
    commit(0, text);
  }

  /** Commits to a partition that does not exist. Kafka checks the ACLs before it refuses that. */
  @Override
  public void check() {
    try {
      commit(Integer.MAX_VALUE, "");
    } catch (BrokerException e) {
      if (!(e.getCause() instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
    }
  }

  private void commit(int partition, String text) {
    OffsetAndMetadata latch = new OffsetAndMetadata(OFFSET, text);
    try {
      cluster.commitWithMetadata(group(), Map.of(new TopicPartition(topic, partition), latch));
    } catch (BrokerException e) {
      throw explained(e);
    }
  }

  private BrokerException explained(BrokerException failure) {
    return failure.getCause() instanceof AuthorizationException
        ? BrokerException.denied(
            "This user needs Read on group %s and on topic %s.".formatted(group(), topic), failure)
        : failure;
  }

  private String group() {
    return "turnout-latch-" + topic;
  }
}
