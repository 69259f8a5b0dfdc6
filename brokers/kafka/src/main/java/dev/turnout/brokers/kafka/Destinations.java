package dev.turnout.brokers.kafka;

import dev.turnout.brokers.Heap;
import dev.turnout.brokers.Stopwatch;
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
final class Destinations {
  private static final Duration TRUST = Duration.ofSeconds(5);
  private static final Duration DOUBT = Duration.ofMillis(250);
  private static final int LARGEST_BATCH_BYTES = 1_000_000;
  private static final int ALL_BATCHES_BYTES = 32 << 20;

  private record Look(@Nullable Topic topic, Stopwatch age) {}

  private record Suspension(String reason, Stopwatch age) {}

  private final Cluster cluster;
  private final Consumer<Topic> onDescribed;
  private final Map<String, Look> looks = new HashMap<>();
  private final Map<String, Suspension> suspensions = new HashMap<>();

  Destinations(Cluster cluster) {
    this(cluster, topic -> {});
  }

  /**
   * @param onDescribed gets each new description of a topic, before anything is written on its
   *     strength
   */
  Destinations(Cluster cluster, Consumer<Topic> onDescribed) {
    this.cluster = cluster;
    this.onDescribed = onDescribed;
  }

  /** Why the partition cannot be written to at present, or null if it can. */
  @Nullable String obstacle(String topic, int partition) {
    return obstacle(topic, partition, TRUST) == null ? null : freshObstacle(topic, partition);
  }

  @Nullable String freshObstacle(String topic, int partition) {
    return obstacle(topic, partition, DOUBT);
  }

  private @Nullable String obstacle(String name, int partition, Duration maxAge) {
    Topic topic = look(name, maxAge);
    return topic == null ? "topic " + name + " does not exist" : topic.obstacle(partition);
  }

  @Nullable Topic look(String name) {
    return look(name, DOUBT);
  }

  private @Nullable Topic look(String name, Duration maxAge) {
    Look look = looks.get(name);
    if (look == null || look.age().isOver(maxAge)) {
      Optional<Topic> found = cluster.find(name);
      found.ifPresent(onDescribed);
      look = new Look(found.orElse(null), Stopwatch.started());
      looks.put(name, look);
    }
    return look.topic();
  }

  /** Suspends writes to a topic for 5 s after a failure that its description does not explain. */
  void suspend(String topic, String reason) {
    suspensions.put(topic, new Suspension(reason, Stopwatch.started()));
  }

  /** Why the topic is suspended, or null if it is not. */
  @Nullable String suspension(String topic) {
    Suspension found = suspensions.get(topic);
    return found != null && found.age().isUnder(TRUST) ? found.reason() : null;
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
    int share = Math.max(16 << 10, Heap.bound(ALL_BATCHES_BYTES) / partitions);
    return Math.min(Math.min(LARGEST_BATCH_BYTES, share), maxBytes());
  }

  private Stream<Topic> topics() {
    return looks.values().stream().map(Look::topic).filter(Objects::nonNull);
  }
}
