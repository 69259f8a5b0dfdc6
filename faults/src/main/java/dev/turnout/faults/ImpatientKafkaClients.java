package dev.turnout.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * A producer and consumers that soon give a frozen node up. With Kafka's defaults they would wait
 * for 30 s, which would count as the router's time. The envelope is the record's key.
 */
final class ImpatientKafkaClients implements EnvelopeClient, AutoCloseable {
  private final KafkaTopics topics;
  private final Producer<byte[], byte[]> producer;
  private final Map<String, Consumer<byte[], byte[]>> consumers = new HashMap<>();

  ImpatientKafkaClients(KafkaTopics topics) {
    this.topics = topics;
    producer = topics.producer(settingsWith("max.in.flight.requests.per.connection", 1));
  }

  private static Map<String, Object> settingsWith(String name, Object value) {
    return Map.of(
        "request.timeout.ms",
        2000,
        "socket.connection.setup.timeout.ms",
        1000,
        "socket.connection.setup.timeout.max.ms",
        2000,
        "metadata.max.age.ms",
        2000,
        name,
        value);
  }

  @Override
  public String sentWith(TestMessage sample) {
    return sample.key();
  }

  @Override
  public synchronized void publish(String queue, List<TestMessage> samples) {
    List<Future<RecordMetadata>> sent =
        samples.stream()
            .map(
                sample ->
                    new ProducerRecord<>(
                        queue, sample.key().getBytes(UTF_8), sample.body().getBytes(UTF_8)))
            .map(producer::send)
            .toList();
    sent.forEach(KafkaTopics::get);
  }

  /** From the group's offsets, which a reclaim moves, and not from where it last read. */
  @Override
  public synchronized List<Opened> take(String queue) {
    Consumer<byte[], byte[]> consumer =
        consumers.computeIfAbsent(queue, group -> topics.consumer(settingsWith("group.id", group)));
    Set<TopicPartition> partitions =
        IntStream.range(0, KafkaFixture.PARTITIONS)
            .mapToObj(partition -> new TopicPartition(queue, partition))
            .collect(Collectors.toSet());
    consumer.assign(partitions);
    consumer
        .committed(partitions)
        .forEach((partition, at) -> consumer.seek(partition, at == null ? 0 : at.offset()));
    Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
    List<Opened> taken = new ArrayList<>();
    Map<TopicPartition, OffsetAndMetadata> read = new HashMap<>();
    Waits.forThat(queue + " is read to its end")
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ofMillis(20));
              records.forEach(
                  got ->
                      taken.add(
                          new Opened(
                              new String(got.value(), UTF_8), new String(got.key(), UTF_8))));
              read.putAll(records.nextOffsets());
              return ends.entrySet().stream()
                  .allMatch(end -> consumer.position(end.getKey()) >= end.getValue());
            });
    if (!read.isEmpty()) {
      consumer.commitSync(read);
    }
    return taken;
  }

  @Override
  public synchronized void close() {
    producer.close(Duration.ZERO);
    consumers.values().forEach(Consumer::close);
  }
}
