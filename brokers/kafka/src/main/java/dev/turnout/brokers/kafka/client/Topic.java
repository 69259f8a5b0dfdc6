package dev.turnout.brokers.kafka.client;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.acl.AclOperation;
import org.jspecify.annotations.Nullable;

/**
 * A topic as the cluster described it.
 *
 * @param config empty when the user may not read it, or it was not asked for
 */
public record Topic(TopicDescription description, Map<String, ConfigEntry> config) {
  public static final int DEFAULT_MAX_BYTES = 1_048_588;

  public String name() {
    return description.name();
  }

  public int size() {
    return description.partitions().size();
  }

  public List<TopicPartition> partitions() {
    return IntStream.range(0, size()).mapToObj(n -> new TopicPartition(name(), n)).toList();
  }

  /** The partitions that have a leader. A call about any other would wait for one. */
  public List<TopicPartition> partitionsWithLeader() {
    return description.partitions().stream()
        .filter(info -> info.leader() != null)
        .map(info -> new TopicPartition(name(), info.partition()))
        .toList();
  }

  public int replicas() {
    return description.partitions().get(0).replicas().size();
  }

  public String setting(String name, String otherwise) {
    ConfigEntry entry = config.get(name);
    return entry == null || entry.value() == null ? otherwise : entry.value();
  }

  public long number(String name, long otherwise) {
    return Long.parseLong(setting(name, Long.toString(otherwise)));
  }

  public int maxBytes() {
    return (int) number("max.message.bytes", DEFAULT_MAX_BYTES);
  }

  public boolean compacted() {
    return setting("cleanup.policy", "").contains("compact");
  }

  public String compactionWarning() {
    return "Topic %s is compacted, so it would lose dead letters. Set its cleanup.policy to delete."
        .formatted(name());
  }

  public boolean denies(AclOperation operation) {
    Set<AclOperation> allowed = description.authorizedOperations();
    return allowed != null && !allowed.contains(operation);
  }

  /** Why a write to the partition is sure to fail, or null. */
  public @Nullable String obstacle(int partition) {
    if (denies(AclOperation.WRITE)) {
      return "this user may not write to topic " + name();
    }
    if (partition >= size()) {
      return "topic %s has no partition %d; give it as many partitions as the source"
          .formatted(name(), partition);
    }
    TopicPartitionInfo info = description.partitions().get(partition);
    long needed = Math.min(number("min.insync.replicas", 1), info.replicas().size());
    if (info.leader() == null || info.isr().size() < needed) {
      return "partition %d of topic %s has too few replicas in sync".formatted(partition, name());
    }
    return null;
  }
}
