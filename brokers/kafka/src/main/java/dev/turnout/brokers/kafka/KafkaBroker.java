package dev.turnout.brokers.kafka;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.ConsumerPosition;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.client.OffsetRange;
import dev.turnout.brokers.kafka.client.OffsetRangeReader;
import dev.turnout.brokers.kafka.client.StartOffsets;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.deadletters.KafkaDeadLetterCounter;
import dev.turnout.brokers.kafka.deadletters.KafkaDeadLetters;
import dev.turnout.brokers.kafka.inspection.KafkaLatch;
import dev.turnout.brokers.kafka.inspection.KafkaRouteCheck;
import dev.turnout.brokers.kafka.inspection.SavedOffsets;
import dev.turnout.brokers.kafka.inspection.TopicBacklog;
import dev.turnout.brokers.kafka.internal.ClientInternals;
import dev.turnout.brokers.kafka.routing.DestinationTopics;
import dev.turnout.brokers.kafka.routing.KafkaReclaim;
import dev.turnout.brokers.kafka.routing.KafkaSink;
import dev.turnout.brokers.kafka.routing.KafkaSource;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.Await;
import dev.turnout.messages.Message;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** One route's access to a Kafka cluster. */
final class KafkaBroker implements Broker {
  private static final int PARTITIONS_WITHOUT_A_MODEL = 3;

  /** The settings that decide which records a topic takes, and how well and long it keeps them. */
  private static final Set<String> INHERITED =
      Set.of(
          "cleanup.policy",
          "compression.type",
          "delete.retention.ms",
          "max.decompressed.message.bytes",
          "max.message.bytes",
          "message.timestamp.after.max.ms",
          "min.compaction.lag.ms",
          "min.insync.replicas",
          "retention.bytes",
          "retention.ms");

  private final KafkaSettings settings;
  private final Topology topology;

  private final ClusterAdmin cluster;
  private final OffsetRangeReader reader;
  private final StartOffsets start;
  private final Map<QueueRef, TopicBacklog> backlogs = new ConcurrentHashMap<>();

  KafkaBroker(KafkaSettings settings) {
    this.settings = settings;
    this.topology = settings.topology();
    this.cluster = new ClusterAdmin(KafkaClientFactory.forRouter(settings));
    this.reader = new OffsetRangeReader(cluster.clients());
    this.start = new StartOffsets(cluster, topology.source());
  }

  @Override
  public List<Finding> check() {
    ClientInternals.verify();
    return new KafkaRouteCheck(cluster, start).run();
  }

  @Override
  public void create(QueueRef queue) {
    cluster.create(
        cluster
            .find(topology.source().name())
            .map(source -> like(source, queue))
            .orElseGet(
                () ->
                    new NewTopic(
                        queue.name(), Optional.of(PARTITIONS_WITHOUT_A_MODEL), Optional.empty())));
    // Brokers learn of a new topic a moment after the controller has answered.
    Await.byPolling(
        KafkaClientFactory.CALL_TIMEOUT, pause -> 20, () -> cluster.find(queue.name()).isPresent());
    Topic created = cluster.topic(queue.name());
    if (topology.destinations().contains(queue)) {
      start.seed(queue, created);
    }
  }

  private NewTopic like(Topic source, QueueRef queue) {
    Map<String, String> config = new HashMap<>();
    for (ConfigEntry entry : source.config().values()) {
      if (INHERITED.contains(entry.name())
          && entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG) {
        config.put(entry.name(), entry.value());
      }
    }
    if (topology.dlqs().containsValue(queue)) {
      config.remove("cleanup.policy");
    }
    return new NewTopic(queue.name(), source.size(), (short) source.replicas()).configs(config);
  }

  @Override
  public Source source(QueueRef queue) {
    ClientInternals.verify();
    String group = groupOf(queue);
    Topic topic = cluster.topic(queue.name());
    boolean routing = queue.name().equals(topology.source().name());
    DestinationTopics destinations = new DestinationTopics(cluster, start::seedRest);
    if (routing) {
      start.begin(topic);
      topology.destinations().forEach(side -> prepare(side, destinations));
    }
    Runnable afterRebalance =
        () -> {
          if (routing && settings.transactional()) {
            settings.transactionIds(group).abortOrphans(cluster);
          }
        };
    return new KafkaSource(cluster, destinations, queue, /* reclaims= */ false, afterRebalance);
  }

  @Override
  public Source backlog(QueueRef queue) {
    ClientInternals.verify();
    return new KafkaReclaim(cluster, queue.name(), groupOf(queue), () -> probe(queue)).open();
  }

  private static String groupOf(QueueRef queue) {
    if (queue.group() == null) {
      throw BrokerException.needsOperator(
          "Nothing says how far topic %s has been read. Name its consumers' `group`."
              .formatted(queue.name()),
          null);
    }
    return queue.group();
  }

  private void prepare(QueueRef side, DestinationTopics live) {
    // The shadow's limits must not shape live batches.
    DestinationTopics seen = side.equals(topology.shadow()) ? new DestinationTopics(cluster) : live;
    Topic topic = seen.lookup(side.name());
    if (topic != null) {
      start.seed(side, topic);
    }
  }

  @Override
  public Sink sink(QueueRef queue) {
    return new KafkaSink(cluster, queue.name(), /* copies= */ true);
  }

  @Override
  public Sink liveSink(QueueRef queue) {
    return new KafkaSink(cluster, queue.name(), /* copies= */ false);
  }

  @Override
  public BooleanSupplier drained(QueueRef queue) {
    return () -> {
      groupOf(queue);
      // In this order, because a probe sees nothing from an open transaction onwards.
      return !cluster.hasOpenTransaction(cluster.topic(queue.name()).partitions())
          && probe(queue).isEmpty();
    };
  }

  @Override
  public Optional<ConsumerPosition> keepPosition(QueueRef queue, @Nullable String saved) {
    return Optional.ofNullable(queue.group())
        .map(group -> SavedOffsets.keep(cluster, cluster.topic(queue.name()), group, saved));
  }

  @Override
  public LatchSlot latch(QueueRef queue) {
    return new KafkaLatch(cluster, queue.name());
  }

  @Override
  public DeadLetterReader openDeadLetters(QueueRef dlq) {
    Topic topic = cluster.topic(dlq.name());
    boolean alike =
        cluster.find(topology.source().name()).filter(it -> it.size() == topic.size()).isPresent();
    return new KafkaDeadLetters(reader, topic, cluster.ranges(topic), alike);
  }

  @Override
  public QueueState probe(QueueRef queue) {
    long askedAt = System.currentTimeMillis();
    Topic topic = cluster.topic(queue.name());
    String group = queue.group();
    boolean routed = topology.destinations().contains(queue);
    if (group == null && routed) {
      return new QueueState(null, 0L, null, null, null);
    }
    Map<TopicPartition, OffsetAndMetadata> commits =
        group == null ? Map.of() : cluster.commits(group, topic.partitions());
    Map<TopicPartition, OffsetRange> kept = cluster.ranges(topic);
    Integer consumers = group == null ? null : cluster.readers(group, queue.name());
    return backlogs
        .computeIfAbsent(queue, unseen -> new TopicBacklog(reader, routed))
        .measure(topic, kept, commits, consumers, askedAt);
  }

  @Override
  public DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return new KafkaDeadLetterCounter(cluster, reader, dlq.name());
  }

  @Override
  public Message restore(byte[] body, byte[] metadata) {
    return KafkaMessage.restore(body, metadata);
  }

  @Override
  public void close() {
    reader.close();
    cluster.close();
  }
}
