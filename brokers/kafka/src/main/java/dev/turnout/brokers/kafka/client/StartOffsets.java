package dev.turnout.brokers.kafka.client;

import static dev.turnout.brokers.kafka.client.KafkaErrors.operatorError;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sets the offsets that groups start at. A reset policy would hide a gap or a repeat. */
public final class StartOffsets {
  private static final Logger LOG = LoggerFactory.getLogger(StartOffsets.class);

  private final ClusterAdmin cluster;
  private final QueueRef source;
  private final String group;
  private final Map<String, QueueRef> unseeded = new ConcurrentHashMap<>();
  private volatile boolean begun;

  public StartOffsets(ClusterAdmin cluster, QueueRef source) {
    this.cluster = cluster;
    this.source = source;
    this.group = requireNonNull(source.group());
  }

  /** The NAME of {@code start: group:NAME}. */
  public static @Nullable String predecessor(QueueRef source) {
    String start = source.start();
    return start != null && start.startsWith("group:") ? start.substring(6).strip() : null;
  }

  public static String outOfRange(String group, TopicPartition partition, long offset) {
    return ("The offset %d of group %s is out of range in partition %d of topic %s: records were"
            + " deleted before they were routed, or the topic was replaced. Stop the router and"
            + " choose a new position with kafka-consumer-groups.sh --reset-offsets.")
        .formatted(offset, group, partition.partition(), partition.topic());
  }

  /** Moves a side's consumer to the nearest offset left, where its own is out of range. */
  public static void skipGaps(
      ClusterAdmin cluster, Consumer<?, ?> consumer, OffsetOutOfRangeException gaps) {
    gaps.offsetOutOfRangePartitions()
        .forEach(
            (partition, offset) -> {
              OffsetRange kept =
                  requireNonNull(cluster.ranges(cluster.topic(partition.topic())).get(partition));
              long next = kept.after(offset).from();
              LOG.error(
                  "Partition {} no longer has offset {}, so records were deleted unread."
                      + " Continuing at {}.",
                  partition,
                  offset,
                  next);
              consumer.seek(partition, next);
            });
  }

  /** Gives the source's group its first offsets, if it has none. */
  public void begin(Topic topic) {
    Map<TopicPartition, Long> offsets = plan(topic);
    if (!offsets.isEmpty()) {
      String predecessor = predecessor(source);
      if (predecessor != null) {
        if (predecessorIsReading()) {
          throw new BrokerException(waitingFor(predecessor));
        }
        // The predecessor may have committed once more since the offsets were read.
        offsets = plan(topic);
      }
      if (!offsets.isEmpty()) {
        cluster.commit(group, offsets);
        LOG.info(
            "Group {} starts topic {} at {}: {}", group, topic.name(), source.start(), offsets);
      }
    }
    begun = true;
  }

  /** Whether this process has started reading, unlike a command that only inspects. */
  public boolean hasBegun() {
    return begun;
  }

  /**
   * The offsets to begin at; none when the group already has a position.
   *
   * @throws BrokerException for the operator, when there is no safe place to begin
   */
  public Map<TopicPartition, Long> plan(Topic topic) {
    Map<TopicPartition, Long> own = cluster.committed(group, topic);
    if (!own.isEmpty()) {
      requireInRange(group, topic, own);
      return Map.of();
    }
    if (begun) {
      throw operatorError(
          "Group %s has lost its offsets in topic %s, which may have been replaced. Check `start`, then restart the router."
              .formatted(group, topic.name()));
    }
    if (source.start() == null) {
      throw operatorError(
          "Group %s has no offsets in topic %s. Give the source a `start`: earliest, latest or group:NAME."
              .formatted(group, topic.name()));
    }
    boolean latest = source.start().equals("latest");
    // A partition that gets no offset is read from its beginning, so only "latest" needs them all.
    List<TopicPartition> wanted = latest ? topic.partitions() : topic.partitionsWithLeader();
    OffsetSpec edge = latest ? OffsetSpec.latest() : OffsetSpec.earliest();
    Map<TopicPartition, Long> offsets =
        cluster.offsets(wanted, edge, IsolationLevel.READ_COMMITTED);
    String predecessor = predecessor(source);
    if (predecessor != null) {
      Map<TopicPartition, Long> left = cluster.committed(predecessor, topic);
      if (!predecessorIsReading()) {
        if (left.isEmpty()) {
          throw operatorError(
              "Group %s, which `start` names, has no offsets in topic %s. Check its name."
                  .formatted(predecessor, topic.name()));
        }
        requireInRange(predecessor, topic, left);
      }
      offsets.putAll(left);
    }
    return offsets;
  }

  public boolean predecessorIsReading() {
    String predecessor = predecessor(source);
    return predecessor != null && cluster.readers(predecessor, source.name()) > 0;
  }

  public String waitingFor(String predecessor) {
    return "Group %s still reads topic %s. Reading begins where it stops, once it has stopped."
        .formatted(predecessor, source.name());
  }

  /**
   * Points a side's group at the partitions that are still empty, so that a consumer whose reset
   * policy is "latest" misses nothing routed before its first start.
   */
  public void seed(QueueRef side, Topic topic) {
    if (side.group() == null) {
      return;
    }
    try {
      Set<TopicPartition> placed = cluster.committed(side.group(), topic).keySet();
      if (placed.size() == topic.size() || !cluster.members(side.group()).isEmpty()) {
        return;
      }
      if (topic.partitionsWithLeader().size() < topic.size()) {
        LOG.warn(
            "A partition of topic {} has no leader, so group {} gets no offset there yet.",
            topic.name(),
            side.group());
        unseeded.put(topic.name(), side);
      }
      Map<TopicPartition, Long> offsets = new HashMap<>();
      cluster
          .ranges(topic.partitionsWithLeader())
          .forEach(
              (partition, range) -> {
                if (range.length() == 0 && !placed.contains(partition)) {
                  offsets.put(partition, range.from());
                }
              });
      if (!offsets.isEmpty()) {
        cluster.commit(side.group(), offsets);
      }
    } catch (BrokerException e) {
      LOG.warn("{} Its consumers need auto.offset.reset=earliest.", e.getMessage());
    }
  }

  /** Seeds the partitions that had no leader before, once all have one. */
  public void seedRest(Topic topic) {
    if (topic.partitionsWithLeader().size() == topic.size()) {
      QueueRef side = unseeded.remove(topic.name());
      if (side != null) {
        seed(side, topic);
      }
    }
  }

  /** Skips partitions with no leader. The consumer finds any gap there when it reads them. */
  private void requireInRange(String owner, Topic topic, Map<TopicPartition, Long> offsets) {
    IsolationLevel all = IsolationLevel.READ_UNCOMMITTED;
    Map<TopicPartition, Long> firsts =
        cluster.offsets(topic.partitionsWithLeader(), OffsetSpec.earliest(), all);
    Map<TopicPartition, Long> ends =
        cluster.offsets(topic.partitionsWithLeader(), OffsetSpec.latest(), all);
    // A running group may have moved on while retention deleted what it had read.
    Map<TopicPartition, Long> since = cluster.committed(owner, topic);
    offsets.forEach(
        (partition, offset) -> {
          if (since.getOrDefault(partition, offset) < firsts.getOrDefault(partition, 0L)
              || offset > ends.getOrDefault(partition, offset)) {
            throw operatorError(outOfRange(owner, partition, offset));
          }
        });
  }
}
