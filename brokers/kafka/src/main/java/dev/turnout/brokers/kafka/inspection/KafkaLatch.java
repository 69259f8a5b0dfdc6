package dev.turnout.brokers.kafka.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsSpec;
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
    Map<String, ListConsumerGroupOffsetsSpec> wanted =
        Map.of(group(), new ListConsumerGroupOffsetsSpec().topicPartitions(List.of(first)));
    OffsetAndMetadata found =
        permitted(
                () ->
                    cluster.call(
                        "read the offsets of group " + group(),
                        admin ->
                            admin.listConsumerGroupOffsets(wanted).partitionsToOffsetAndMetadata()))
            .get(first);
    return found == null ? null : found.metadata();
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
    TopicPartition where = new TopicPartition(topic, partition);
    Map<TopicPartition, OffsetAndMetadata> offsets =
        Map.of(where, new OffsetAndMetadata(OFFSET, text));
    permitted(
        () ->
            cluster.call(
                "set the offsets of group " + group(),
                admin ->
                    admin
                        .alterConsumerGroupOffsets(group(), offsets)
                        .partitionResult(where)
                        .thenApply(nothing -> where)));
  }

  private <T> T permitted(Supplier<T> call) {
    try {
      return call.get();
    } catch (BrokerException e) {
      throw e.getCause() instanceof AuthorizationException
          ? BrokerException.denied(
              "This user needs Read on group %s and on topic %s.".formatted(group(), topic), e)
          : e;
    }
  }

  private String group() {
    return "turnout-latch-" + topic;
  }
}
