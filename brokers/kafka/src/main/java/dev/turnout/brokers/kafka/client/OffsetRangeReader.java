package dev.turnout.brokers.kafka.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiPredicate;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Reads committed records without joining a group. Kafka has no other way to count them. */
public final class OffsetRangeReader implements AutoCloseable {
  private static final Duration TIME_LIMIT = Duration.ofSeconds(3);
  private static final Duration KEPT_IDLE = Duration.ofSeconds(15);

  private final KafkaClientFactory clients;
  private final PollLimit limit = new PollLimit();
  private final Stopwatch unused = new Stopwatch();
  private @Nullable Consumer<byte[], byte[]> consumer;

  public OffsetRangeReader(KafkaClientFactory clients) {
    this.clients = clients;
  }

  /**
   * Reads for a few seconds at most.
   *
   * @param visitor takes each record, and says whether it wants more of that partition
   * @return for each partition, the offset before which every record was visited
   */
  public synchronized Map<TopicPartition, Long> read(
      Map<TopicPartition, OffsetRange> ranges,
      BiPredicate<TopicPartition, ConsumerRecord<byte[], byte[]>> visitor) {
    Map<TopicPartition, Long> reached = new HashMap<>();
    Map<TopicPartition, OffsetRange> unread = new HashMap<>(ranges);
    ranges.forEach((partition, range) -> reached.put(partition, range.from()));
    unread.values().removeIf(range -> range.length() == 0);
    if (unread.isEmpty()) {
      if (unused.isOver(KEPT_IDLE)) {
        close();
      }
      return reached;
    }
    unused.start();
    try {
      if (consumer == null) {
        consumer = clients.reader(limit);
      }
      scan(consumer, unread, reached, visitor);
      return reached;
    } catch (KafkaException e) {
      close();
      throw KafkaErrors.of("read topic " + ranges.keySet().iterator().next().topic(), e);
    }
  }

  private void scan(
      Consumer<byte[], byte[]> consumer,
      Map<TopicPartition, OffsetRange> unread,
      Map<TopicPartition, Long> reached,
      BiPredicate<TopicPartition, ConsumerRecord<byte[], byte[]>> visitor) {
    consumer.assign(List.copyOf(unread.keySet()));
    consumer.resume(unread.keySet());
    unread.forEach((partition, range) -> consumer.seek(partition, range.from()));
    Stopwatch reading = Stopwatch.started();
    while (!unread.isEmpty() && reading.isUnder(TIME_LIMIT)) {
      ConsumerRecords<byte[], byte[]> records = limit.poll(consumer, Duration.ofMillis(100));
      records
          .nextOffsets()
          .forEach(
              (partition, next) -> {
                long end = requireNonNull(unread.get(partition)).to();
                boolean wanted = true;
                for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
                  if (record.offset() < end) {
                    wanted = visitor.test(partition, record);
                  }
                }
                reached.put(partition, Math.min(end, next.offset()));
                if (!wanted || next.offset() >= end) {
                  unread.remove(partition);
                  consumer.pause(List.of(partition));
                }
              });
    }
  }

  @Override
  public synchronized void close() {
    if (consumer != null) {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
      consumer = null;
    }
  }
}
