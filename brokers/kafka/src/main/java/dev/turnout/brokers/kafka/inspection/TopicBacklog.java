package dev.turnout.brokers.kafka.inspection;

import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.kafka.client.FinishedOffsets;
import dev.turnout.brokers.kafka.client.OffsetRange;
import dev.turnout.brokers.kafka.client.OffsetRangeReader;
import dev.turnout.brokers.kafka.client.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/**
 * Measures how many records wait in a topic, and for how long. Offsets alone would also count
 * transaction markers and aborted records, which are half of a quiet destination, so this reads the
 * waiting records, each only once.
 */
public final class TopicBacklog {
  /** Beyond this many offsets only the front of each partition is read, and the rest estimated. */
  private static final long COUNTED_OFFSETS = 50_000;

  private static final long BYTES_PER_MEASUREMENT = 16 << 20;

  private final OffsetRangeReader reader;
  private final boolean routed;
  private final Map<TopicPartition, PartitionBacklog> partitions = new HashMap<>();
  private @Nullable Uuid topicId;
  private long budget;

  /**
   * @param routed whether records arrive with timestamps from an earlier topic
   */
  public TopicBacklog(OffsetRangeReader reader, boolean routed) {
    this.reader = reader;
    this.routed = routed;
  }

  public synchronized QueueState measure(
      Topic topic,
      Map<TopicPartition, OffsetRange> kept,
      Map<TopicPartition, OffsetAndMetadata> commits,
      @Nullable Integer consumers,
      long askedAt) {
    Map<TopicPartition, OffsetRange> waiting = new HashMap<>(kept);
    commits.forEach(
        (partition, commit) ->
            waiting.computeIfPresent(partition, (same, range) -> range.after(commit.offset())));
    if (!Objects.equals(topicId, topic.description().topicId())) {
      topicId = topic.description().topicId();
      partitions.clear();
    }
    boolean countable =
        waiting.values().stream().mapToLong(OffsetRange::length).sum() <= COUNTED_OFFSETS;
    budget = countable ? BYTES_PER_MEASUREMENT : 0;
    Map<TopicPartition, OffsetRange> unread = new HashMap<>();
    waiting.forEach(
        (partition, range) -> {
          PartitionBacklog backlog = of(partition);
          backlog.moveTo(range, FinishedOffsets.of(commits.get(partition)), askedAt);
          if (countable || backlog.isFrontUnread()) {
            unread.put(partition, backlog.unread());
          }
        });
    reader
        .read(
            unread,
            (partition, record) -> {
              of(partition).add(record.offset(), record.timestamp());
              budget -= record.serializedValueSize() + 64;
              return budget > 0;
            })
        .forEach((partition, offset) -> of(partition).readUpTo(offset));
    return state(consumers);
  }

  private QueueState state(@Nullable Integer consumers) {
    if (partitions.values().stream().anyMatch(PartitionBacklog::isFrontUnread)) {
      return new QueueState(null, 0L, null, consumers, null);
    }
    long now = System.currentTimeMillis();
    long ready = 0;
    long oldest = now;
    for (PartitionBacklog backlog : partitions.values()) {
      ready += backlog.count();
      oldest = Math.min(oldest, backlog.waitingSince(routed).orElse(now));
    }
    Duration age = oldest < 0 ? null : Duration.ofMillis(now - oldest);
    return new QueueState(ready, 0L, null, consumers, age);
  }

  private PartitionBacklog of(TopicPartition partition) {
    return partitions.computeIfAbsent(partition, unseen -> new PartitionBacklog());
  }
}
