package dev.turnout.brokers.kafka.deadletters;

import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.client.OffsetRange;
import dev.turnout.brokers.kafka.client.OffsetRangeReader;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.inspection.SavedOffsets;
import dev.turnout.common.HeapBudget;
import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Counts the records added to a dead-letter topic since a cursor of per-partition offsets. */
public record KafkaDeadLetterCounter(ClusterAdmin cluster, OffsetRangeReader reader, String name)
    implements DeadLetterCounter {
  private static final int KEPT_BYTES = 4 << 20;

  @Override
  public Arrivals since(@Nullable String cursor) {
    Topic topic = cluster.topic(name);
    Map<TopicPartition, OffsetRange> ranges = cluster.ranges(topic);
    Map<TopicPartition, Long> seen = cursor == null ? Map.of() : SavedOffsets.parse(topic, cursor);
    String doubt = null;
    for (Map.Entry<TopicPartition, OffsetRange> entry : ranges.entrySet()) {
      OffsetRange range = entry.getValue();
      long from = cursor == null ? range.to() : seen.getOrDefault(entry.getKey(), 0L);
      if (from < range.from()) {
        doubt = "records were deleted from the topic before they were counted";
      }
      entry.setValue(range.after(from));
    }
    if (cursor != null && seen.isEmpty()) {
      doubt = "the topic was replaced";
    }
    List<Message> messages = new ArrayList<>();
    AtomicLong count = new AtomicLong();
    AtomicLong bytes = new AtomicLong();
    Map<TopicPartition, Long> reached =
        reader.read(
            ranges,
            (partition, record) -> {
              count.incrementAndGet();
              Message message = new KafkaMessage(record);
              if (bytes.addAndGet(message.sizeBytes()) <= HeapBudget.bound(KEPT_BYTES)
                  || messages.isEmpty()) {
                messages.add(message);
              }
              return true;
            });
    if (ranges.entrySet().stream()
        .anyMatch(each -> reached.getOrDefault(each.getKey(), 0L) < each.getValue().to())) {
      doubt = "more arrived than one reading could count";
    }
    return new Arrivals(count.get(), doubt, messages, SavedOffsets.format(topic, reached));
  }
}
