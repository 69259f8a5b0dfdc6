package dev.turnout.testkit.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.testkit.EnvelopeClient;
import dev.turnout.testkit.TestMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;

/** The partition, key and timestamp, and headers that are repeated, empty, null and binary. */
public final class KafkaEnvelopes implements EnvelopeClient {
  private final KafkaFixture kafka;
  private final long began = System.currentTimeMillis();

  public KafkaEnvelopes(KafkaFixture kafka) {
    this.kafka = kafka;
  }

  /** The partition is not the one that the client's hash would pick. */
  private ProducerRecord<byte[], byte[]> record(String topic, TestMessage sample) {
    return new ProducerRecord<>(
        topic,
        Integer.parseInt(sample.key()) % KafkaFixture.PARTITIONS,
        began - sample.number() % 1000,
        sample.key().getBytes(UTF_8),
        sample.body().getBytes(UTF_8),
        List.of(
            new RecordHeader("trace", sample.id().getBytes(UTF_8)),
            new RecordHeader("none", null),
            new RecordHeader("empty", new byte[0]),
            new RecordHeader("trace", new byte[] {0, -1})));
  }

  @Override
  public String sentWith(TestMessage sample) {
    ProducerRecord<byte[], byte[]> sent = record("", sample);
    return describe(sent.partition(), sent.timestamp(), sent.key(), sent.headers().toArray());
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    kafka.send(Map.of(), samples.stream().map(sample -> record(queue, sample)).toList());
  }

  /** From the group's offsets, which a reclaim moves, and not from where it last read. */
  @Override
  public List<Opened> take(String queue) {
    Map<TopicPartition, Long> committed = new HashMap<>();
    KafkaTopics.get(
            kafka.topics.admin.listConsumerGroupOffsets(queue).partitionsToOffsetAndMetadata())
        .forEach((partition, at) -> committed.put(partition, at.offset()));
    Map<TopicPartition, Long> read = new HashMap<>(committed);
    List<Opened> taken = new ArrayList<>();
    kafka.topics.read(
        queue,
        read,
        got ->
            taken.add(
                new Opened(
                    new String(got.value(), UTF_8),
                    describe(
                        got.partition(), got.timestamp(), got.key(), got.headers().toArray()))));
    if (!read.equals(committed)) {
      kafka.commit(queue, read);
    }
    return taken;
  }

  private static String describe(int partition, long time, byte[] key, Header[] headers) {
    return "partition %d, time %d, key %s, headers %s"
        .formatted(
            partition,
            time,
            Arrays.toString(key),
            Stream.of(headers)
                .filter(one -> !one.key().equals(SHADOW_MARK))
                .map(one -> one.key() + Arrays.toString(one.value()))
                .toList());
  }
}
