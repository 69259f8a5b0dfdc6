package dev.turnout.testkit.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes, fills and reads topics with the stock clients. */
public final class KafkaTopics implements AutoCloseable {
  public final Admin admin;
  private final String address;
  private final short replicas;

  public KafkaTopics(String address) {
    this(address, 1);
  }

  KafkaTopics(String address, int replicas) {
    this.replicas = (short) replicas;
    this.address = address;
    this.admin = Admin.create(Map.of("bootstrap.servers", address));
  }

  public static <T> T get(Future<T> result) {
    try {
      return result.get(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | InterruptedException | TimeoutException e) {
      throw new AssertionError(e);
    }
  }

  public void create(String topic, int partitions, Map<String, String> config) {
    get(
        admin
            .createTopics(List.of(new NewTopic(topic, partitions, replicas).configs(config)))
            .all());
    Waits.forThat("topic " + topic + " exists").until(() -> exists(topic));
  }

  public void delete(String topic) {
    get(admin.deleteTopics(List.of(topic)).all());
    Waits.forThat("topic " + topic + " is gone").until(() -> !exists(topic));
  }

  public void grow(String topic, int partitions) {
    get(admin.createPartitions(Map.of(topic, NewPartitions.increaseTo(partitions))).all());
    Waits.forThat("topic " + topic + " has grown")
        .until(() -> partitions(topic).size() == partitions);
  }

  /** Leaves the partition on that broker alone. */
  public void move(TopicPartition partition, int broker) {
    Map<TopicPartition, Optional<NewPartitionReassignment>> wanted =
        Map.of(partition, Optional.of(new NewPartitionReassignment(List.of(broker))));
    get(admin.alterPartitionReassignments(wanted).all());
    Waits.forThat(partition + " has moved").until(() -> leader(partition) == broker);
  }

  /** Negative for none. */
  public int leader(TopicPartition partition) {
    Node leader =
        get(admin.describeTopics(List.of(partition.topic())).allTopicNames()).values().stream()
            .map(found -> found.partitions().get(partition.partition()))
            .findFirst()
            .orElseThrow()
            .leader();
    return leader == null ? -1 : leader.id();
  }

  int brokers() {
    return get(admin.describeCluster().nodes()).size();
  }

  /** Describes each partition with a replica that is not in sync, in Kafka's own topics too. */
  List<String> outOfSync() {
    Set<String> names = get(admin.listTopics(new ListTopicsOptions().listInternal(true)).names());
    return get(admin.describeTopics(names).allTopicNames()).values().stream()
        .flatMap(
            topic ->
                topic.partitions().stream()
                    .filter(partition -> partition.isr().size() < partition.replicas().size())
                    .map(partition -> topic.name() + partition))
        .toList();
  }

  public boolean exists(String topic) {
    return get(admin.listTopics().names()).contains(topic);
  }

  public List<TopicPartition> partitions(String topic) {
    return get(admin.describeTopics(List.of(topic)).allTopicNames()).values().stream()
        .flatMap(found -> found.partitions().stream())
        .map(partition -> new TopicPartition(topic, partition.partition()))
        .toList();
  }

  /** The end of each partition, for a reader of committed records. */
  public Map<TopicPartition, Long> ends(String topic) {
    Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
    partitions(topic).forEach(partition -> wanted.put(partition, OffsetSpec.latest()));
    Map<TopicPartition, Long> ends = new HashMap<>();
    get(admin.listOffsets(wanted, new ListOffsetsOptions(IsolationLevel.READ_COMMITTED)).all())
        .forEach((partition, end) -> ends.put(partition, end.offset()));
    return ends;
  }

  /** The sum of the group's committed offsets. */
  public long committed(String group) {
    return get(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .values()
        .stream()
        .mapToLong(OffsetAndMetadata::offset)
        .sum();
  }

  public Producer<byte[], byte[]> producer(Map<String, ?> properties) {
    return new KafkaProducer<>(
        config(properties), new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Reads committed records from the beginning, and commits nothing by itself. */
  public Consumer<byte[], byte[]> consumer(Map<String, ?> properties) {
    Map<String, Object> config = config(properties);
    config.putIfAbsent("isolation.level", "read_committed");
    config.putIfAbsent("auto.offset.reset", "earliest");
    config.putIfAbsent("enable.auto.commit", false);
    config.putIfAbsent("allow.auto.create.topics", false);
    config.putIfAbsent("fetch.max.wait.ms", 10);
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Every committed record of the topic, each partition's in order. */
  public List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    read(topic, new HashMap<>(), records::add);
    return records;
  }

  /** Visits the committed records after the positions, which it moves to the end. */
  public void read(
      String topic,
      Map<TopicPartition, Long> positions,
      java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
    Map<TopicPartition, Long> unread = ends(topic);
    unread.entrySet().removeIf(end -> positions.getOrDefault(end.getKey(), 0L) >= end.getValue());
    if (unread.isEmpty()) {
      return;
    }
    try (Consumer<byte[], byte[]> consumer = consumer(Map.of("receive.buffer.bytes", 1 << 20))) {
      consumer.assign(List.copyOf(unread.keySet()));
      unread.keySet().forEach(each -> consumer.seek(each, positions.getOrDefault(each, 0L)));
      long began = System.nanoTime();
      while (!unread.isEmpty()) {
        assertThat(Duration.ofNanos(System.nanoTime() - began)).isLessThan(Waits.LIMIT);
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(100));
        records.forEach(visitor);
        records.nextOffsets().forEach((each, next) -> positions.put(each, next.offset()));
        unread
            .entrySet()
            .removeIf(end -> positions.getOrDefault(end.getKey(), 0L) >= end.getValue());
      }
    }
  }

  private Map<String, Object> config(Map<String, ?> properties) {
    Map<String, Object> config = new HashMap<>(properties);
    config.put("bootstrap.servers", address);
    return config;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
