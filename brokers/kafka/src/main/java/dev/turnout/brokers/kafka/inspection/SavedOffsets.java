package dev.turnout.brokers.kafka.inspection;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.ConsumerPosition;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.OffsetRange;
import dev.turnout.brokers.kafka.client.Topic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Saves a group's offsets as text (topic id, then offsets), and restores them if they expire. */
public final class SavedOffsets {
  private static final Logger LOG = LoggerFactory.getLogger(SavedOffsets.class);

  /** The group has no offset in the partition, and may have lost one. */
  private static final String UNKNOWN = "-";

  /** The group has no offset in the partition, because it has not yet committed one. */
  private static final String UNREAD = "^";

  private SavedOffsets() {}

  /** Restores the group's expired offsets from the saved text, and returns its position. */
  public static ConsumerPosition keep(
      ClusterAdmin cluster, Topic topic, String group, @Nullable String saved) {
    Map<TopicPartition, Long> committed = cluster.committed(group, topic);
    if (committed.size() == topic.size()) {
      return new ConsumerPosition(format(topic, committed), null);
    }
    Map<TopicPartition, OffsetRange> kept = cluster.ranges(topic);
    Map<TopicPartition, String> fields = saved == null ? new HashMap<>() : fields(topic, saved);
    // A partition that the saved text lacks has been added since.
    String unlisted = fields.isEmpty() ? UNKNOWN : UNREAD;
    committed.forEach((partition, offset) -> fields.put(partition, offset.toString()));
    Map<TopicPartition, Long> expired = new HashMap<>();
    List<Integer> unknown = new ArrayList<>();
    for (TopicPartition partition : topic.partitions()) {
      OffsetRange range = requireNonNull(kept.get(partition));
      String field = fields.getOrDefault(partition, unlisted);
      if (field.equals(UNKNOWN) && range.length() == 0) {
        field = UNREAD;
      } else if (field.equals(UNKNOWN)) {
        unknown.add(partition.partition());
      } else if (isOffset(field) && !committed.containsKey(partition)) {
        // An offset that retention has passed would leave the consumer to its reset policy.
        expired.put(partition, Math.max(Long.parseLong(field), range.from()));
      }
      fields.put(partition, field);
    }
    String doubt = expired.isEmpty() ? null : restore(cluster, topic, group, expired);
    if (!unknown.isEmpty()) {
      doubt =
          ("Group %s has no offset in partitions %s of topic %s, so their records may be finished"
                  + " and nothing is reclaimed. Set its offsets with kafka-consumer-groups.sh"
                  + " --reset-offsets: --to-latest if all are finished, --to-earliest if none is.")
              .formatted(group, unknown, topic.name());
    }
    return new ConsumerPosition(join(topic, fields::get), doubt);
  }

  /** Returns null once the offsets are restored; otherwise the reason why they are not. */
  private static @Nullable String restore(
      ClusterAdmin cluster, Topic topic, String group, Map<TopicPartition, Long> expired) {
    String lost =
        "Group %s has lost its offsets in topic %s. Stop its consumers to have them restored."
            .formatted(group, topic.name());
    // Running consumers have already chosen a place, and will commit it.
    if (cluster.readers(group, topic.name()) > 0) {
      return lost;
    }
    if (!cluster.members(group).isEmpty()) {
      throw new BrokerException(lost);
    }
    cluster.commit(group, expired);
    LOG.info("Restored the expired offsets of group {}: {}", group, expired);
    return null;
  }

  public static String format(Topic topic, Map<TopicPartition, Long> offsets) {
    return join(topic, offsets::get);
  }

  private static String join(Topic topic, Function<TopicPartition, @Nullable Object> field) {
    return topic.partitions().stream()
        .map(partition -> Objects.toString(field.apply(partition), UNKNOWN))
        .collect(Collectors.joining(",", topic.description().topicId() + ",", ""));
  }

  /** Empty when the text is about an earlier topic of the same name. */
  public static Map<TopicPartition, Long> parse(Topic topic, String text) {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    fields(topic, text)
        .forEach(
            (partition, field) -> {
              if (isOffset(field)) {
                offsets.put(partition, Long.parseLong(field));
              }
            });
    return offsets;
  }

  private static Map<TopicPartition, String> fields(Topic topic, String text) {
    String[] words = text.split(",");
    Map<TopicPartition, String> fields = new HashMap<>();
    if (words[0].equals(String.valueOf(topic.description().topicId()))) {
      for (int i = 1; i < words.length; i++) {
        fields.put(new TopicPartition(topic.name(), i - 1), words[i]);
      }
    }
    return fields;
  }

  private static boolean isOffset(String field) {
    return !field.equals(UNKNOWN) && !field.equals(UNREAD);
  }
}
