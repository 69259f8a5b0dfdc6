package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.kafka.client.FinishedOffsets;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.messages.Message;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Records that the consumer has returned, cut into batches and not yet handed out. */
final class PolledBatches {
  private static final long BEHIND_BYTES = 256 << 10;

  private final Consumer<byte[], byte[]> consumer;
  private final String topic;
  private final Deque<KafkaBatch> batches = new ArrayDeque<>();
  private final Map<TopicPartition, Long> suspects = new HashMap<>();
  private final Map<TopicPartition, FinishedOffsets> finished = new HashMap<>();
  private boolean behind;

  PolledBatches(Consumer<byte[], byte[]> consumer, String topic) {
    this.consumer = consumer;
    this.topic = topic;
  }

  /**
   * @param maxBytes a record larger than this gets a batch to itself
   */
  void add(ConsumerRecords<byte[], byte[]> records, int maxBytes, OpenBatches owner) {
    // These offsets pass the markers after the last record, and cover partitions with only markers.
    records
        .nextOffsets()
        .forEach(
            (partition, end) -> cut(partition, records.records(partition), end, maxBytes, owner));
    behind = batches.stream().mapToLong(batch -> batch.bytes).sum() >= BEHIND_BYTES;
  }

  private void cut(
      TopicPartition partition,
      List<ConsumerRecord<byte[], byte[]>> records,
      OffsetAndMetadata end,
      int maxBytes,
      OpenBatches owner) {
    FinishedOffsets done = finished.getOrDefault(partition, FinishedOffsets.NONE);
    long suspect = suspects.getOrDefault(partition, -1L);
    List<Message> run = new ArrayList<>(records.size());
    long bytes = 0;
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (!done.isEmpty() && done.contains(record.offset())) {
        continue;
      }
      KafkaMessage message = new KafkaMessage(record);
      int size = message.sizeBytes();
      if (size <= maxBytes && record.offset() != suspect) {
        run.add(message);
        bytes += size;
        continue;
      }
      OffsetAndMetadata at = done.commitAt(record.offset(), FinishedOffsets.METADATA_CHARS);
      OffsetAndMetadata after = done.commitAt(record.offset() + 1, FinishedOffsets.METADATA_CHARS);
      batches.add(new KafkaBatch(owner, partition, run, at, bytes, false));
      batches.add(new KafkaBatch(owner, partition, List.of(message), after, size, true));
      run = new ArrayList<>();
      bytes = 0;
    }
    OffsetAndMetadata next =
        done.isEmpty() ? end : done.commitAt(end.offset(), FinishedOffsets.METADATA_CHARS);
    batches.add(new KafkaBatch(owner, partition, run, next, bytes, false));
  }

  /** Skips the records past the group's offsets that the last worker had already finished. */
  void skipFinished(Set<TopicPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> commits = consumer.committed(partitions);
    partitions.forEach(
        partition -> finished.put(partition, FinishedOffsets.of(commits.get(partition))));
  }

  /** Whether the last records came in such numbers that more are probably waiting. */
  boolean isBehind() {
    return behind;
  }

  @Nullable KafkaBatch peek() {
    return batches.peek();
  }

  KafkaBatch take() {
    return batches.remove();
  }

  TopicPartition partition(int number) {
    return new TopicPartition(topic, number);
  }

  /** Gives the record a batch to itself when it is next delivered. */
  void suspect(TopicPartition partition, long offset) {
    suspects.put(partition, offset);
  }

  /** Has the consumer deliver the undone batches again, and all that it delivered after them. */
  void rewind(List<KafkaBatch> undone) {
    Set<TopicPartition> unmoved = new HashSet<>(consumer.assignment());
    Stream.concat(undone.stream(), batches.stream())
        .filter(batch -> batch.firstOffset >= 0)
        .forEachOrdered(
            batch -> {
              if (unmoved.remove(batch.partition)) {
                consumer.seek(batch.partition, batch.firstOffset);
              }
            });
    batches.clear();
  }
}
