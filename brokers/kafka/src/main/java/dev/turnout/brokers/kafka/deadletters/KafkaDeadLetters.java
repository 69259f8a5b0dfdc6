package dev.turnout.brokers.kafka.deadletters;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.OffsetRange;
import dev.turnout.brokers.kafka.client.OffsetRangeReader;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.inspection.TopicBacklog;
import dev.turnout.common.Stopwatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;

/** Pages through the records that a dead-letter topic held when opened, partition by partition. */
public final class KafkaDeadLetters implements DeadLetterReader {
  private static final int PAGE_LETTERS = 500;
  private static final long PAGE_BYTES = 4 << 20;

  private final OffsetRangeReader reader;
  private final Topic topic;
  private final Map<TopicPartition, OffsetRange> all;
  private final Map<TopicPartition, OffsetRange> unread;
  private final boolean partitionedLikeSource;

  public KafkaDeadLetters(
      OffsetRangeReader reader,
      Topic topic,
      Map<TopicPartition, OffsetRange> all,
      boolean partitionedLikeSource) {
    this.reader = reader;
    this.topic = topic;
    this.all = Map.copyOf(all);
    this.unread = new HashMap<>(all);
    this.partitionedLikeSource = partitionedLikeSource;
  }

  @Override
  public long size() {
    return requireNonNullElse(
        new TopicBacklog(reader, false)
            .measure(topic, all, Map.of(), null, System.currentTimeMillis())
            .ready(),
        all.values().stream().mapToLong(OffsetRange::length).sum());
  }

  @Override
  public List<DeadLetter> next() {
    List<DeadLetter> page = new ArrayList<>();
    for (TopicPartition partition : topic.partitions()) {
      Stopwatch unmoved = Stopwatch.started();
      while (page.isEmpty() && requireNonNull(unread.get(partition)).length() > 0) {
        if (read(partition, page)) {
          unmoved.start();
        } else if (unmoved.isOver(KafkaClientFactory.CALL_TIMEOUT)) {
          throw new BrokerException(
              "Kafka could not read topic " + topic.name() + ": no answer came in time.");
        }
      }
    }
    return page;
  }

  /** Adds records to the page. Returns false if the read made no progress. */
  private boolean read(TopicPartition partition, List<DeadLetter> page) {
    OffsetRange range = requireNonNull(unread.get(partition));
    AtomicLong bytes = new AtomicLong();
    Map<TopicPartition, Long> reached =
        reader.read(
            Map.of(partition, range),
            (from, record) -> {
              DeadLetter letter = FailureHeaders.read(record, partitionedLikeSource);
              page.add(letter);
              return bytes.addAndGet(letter.message().sizeBytes()) < PAGE_BYTES
                  && page.size() < PAGE_LETTERS;
            });
    OffsetRange rest = range.after(requireNonNull(reached.get(partition)));
    unread.put(partition, rest);
    return !rest.equals(range);
  }

  @Override
  public boolean removes() {
    return false;
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    // A topic keeps its records until they expire.
  }

  @Override
  public void close() {
    // The reader is shared, and its owner closes it.
  }
}
