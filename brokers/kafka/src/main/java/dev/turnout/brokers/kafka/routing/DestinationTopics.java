package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.common.HeapBudget;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Caches the state of the topics that one sender writes to. A failed write aborts its whole
 * transaction, so a write that is sure to fail is refused before the producer sees it.
 */
public final class DestinationTopics {
  private static final Duration CACHE_AGE = Duration.ofSeconds(5);
  private static final Duration FRESH_AGE = Duration.ofMillis(250);
  private static final int LARGEST_BATCH_BYTES = 1_000_000;
  private static final int ALL_BATCHES_BYTES = 32 << 20;

  private record CachedTopic(@Nullable Topic topic, Stopwatch age) {}

  private record Suspension(String reason, Stopwatch age) {}

  private final ClusterAdmin cluster;
  private final Consumer<Topic> onDescribed;
  private final Map<String, CachedTopic> cache = new HashMap<>();
  private final Map<String, Suspension> suspensions = new HashMap<>();

  public DestinationTopics(ClusterAdmin cluster) {
    this(cluster, topic -> {});
  }

  /**
   * @param onDescribed gets each new description of a topic, before anything is written on its
   *     strength
   */
  public DestinationTopics(ClusterAdmin cluster, Consumer<Topic> onDescribed) {
    this.cluster = cluster;
    this.onDescribed = onDescribed;
  }

  /** Why the partition cannot be written to at present, or null if it can. */
  @Nullable String obstacle(String topic, int partition) {
    return obstacle(topic, partition, CACHE_AGE) == null ? null : freshObstacle(topic, partition);
  }

  @Nullable String freshObstacle(String topic, int partition) {
    return obstacle(topic, partition, FRESH_AGE);
  }

  private @Nullable String obstacle(String name, int partition, Duration maxAge) {
    Topic topic = lookup(name, maxAge);
    return topic == null ? "topic " + name + " does not exist" : topic.obstacle(partition);
  }

  public @Nullable Topic lookup(String name) {
    return lookup(name, FRESH_AGE);
  }

  private @Nullable Topic lookup(String name, Duration maxAge) {
    CachedTopic lookup = cache.get(name);
    if (lookup == null || lookup.age().isOver(maxAge)) {
      Optional<Topic> found = cluster.find(name);
      found.ifPresent(onDescribed);
      lookup = new CachedTopic(found.orElse(null), Stopwatch.started());
      cache.put(name, lookup);
    }
    return lookup.topic();
  }

  /** Suspends writes to a topic for 5 s after a failure that its description does not explain. */
  void suspend(String topic, String reason) {
    suspensions.put(topic, new Suspension(reason, Stopwatch.started()));
  }

  /** Why the topic is suspended, or null if it is not. */
  @Nullable String suspension(String topic) {
    Suspension found = suspensions.get(topic);
    return found != null && found.age().isUnder(CACHE_AGE) ? found.reason() : null;
  }

  /** The largest uncompressed record that every topic seen so far accepts. */
  int maxBytes() {
    return topics().mapToInt(Topic::maxBytes).min().orElse(Topic.DEFAULT_MAX_BYTES);
  }

  /** The shortest retention among the topics seen so far. */
  long retentionMillis() {
    return topics()
        .mapToLong(topic -> topic.number("retention.ms", Duration.ofDays(7).toMillis()))
        .filter(millis -> millis >= 0)
        .min()
        .orElse(Long.MAX_VALUE);
  }

  /** The producer's batch size: within the topics' limits, and with memory for each partition. */
  int batchBytes() {
    int partitions = Math.max(1, topics().mapToInt(Topic::size).sum());
    int share = Math.max(16 << 10, HeapBudget.bound(ALL_BATCHES_BYTES) / partitions);
    return Math.min(Math.min(LARGEST_BATCH_BYTES, share), maxBytes());
  }

  private Stream<Topic> topics() {
    return cache.values().stream().map(CachedTopic::topic).filter(Objects::nonNull);
  }
}
