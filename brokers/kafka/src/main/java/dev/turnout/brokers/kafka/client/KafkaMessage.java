package dev.turnout.brokers.kafka.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.record.TimestampType;
import org.jspecify.annotations.Nullable;

/** A Kafka record as a message. Headers and properties become text only when asked for. */
public final class KafkaMessage implements Message {
  public static final String KEY = RECORD_KEY;

  /** The partition of a dead letter that does not say where it came from. */
  public static final int NO_PARTITION = -1;

  private static final byte[] EMPTY = {};
  private static final byte VERSION = 1;

  /** Roughly the heap that the consumer's, router's and producer's objects add to a record. */
  static final int OVERHEAD_BYTES = 768;

  private final ConsumerRecord<byte[], byte[]> record;
  private final int sizeBytes;

  public KafkaMessage(ConsumerRecord<byte[], byte[]> record) {
    this.record = record;
    int size = OVERHEAD_BYTES + length(record.key()) + length(record.value());
    for (Header header : record.headers()) {
      size += 64 + header.key().length() + length(header.value());
    }
    this.sizeBytes = size;
  }

  public static KafkaMessage restore(byte[] body, byte[] metadata) {
    ByteBuffer in = ByteBuffer.wrap(metadata);
    if (!in.hasRemaining() || in.get() != VERSION) {
      throw new BrokerException("The stored message is not a Kafka record.");
    }
    int partition = in.getInt();
    long offset = in.getLong();
    long timestamp = in.getLong();
    byte[] value = in.get() == 0 ? null : body;
    String topic = new String(requireNonNull(take(in)), UTF_8);
    byte[] key = take(in);
    Headers headers = newHeaders();
    while (in.hasRemaining()) {
      headers.add(new String(requireNonNull(take(in)), UTF_8), take(in));
    }
    return new KafkaMessage(new ConsumerRecord<>(topic, partition, offset, key, value))
        .with(partition, timestamp, headers);
  }

  /** An empty, mutable set of headers. The class that implements them is not public API. */
  public static Headers newHeaders() {
    return new ProducerRecord<>("", null).headers();
  }

  /** The same key and value, from the same topic and offset. */
  public KafkaMessage with(int partition, long timestamp, Headers headers) {
    return new KafkaMessage(
        new ConsumerRecord<>(
            record.topic(),
            partition,
            record.offset(),
            timestamp,
            TimestampType.CREATE_TIME,
            length(record.key()),
            length(record.value()),
            record.key(),
            record.value(),
            headers,
            Optional.empty()));
  }

  /** A plain message as Kafka would deliver it: with a key and no body, it is a tombstone. */
  public static Message delivered(Message plain, String topic) {
    byte[] key = plain.recordKey();
    if (plain.body().length > 0 || key == null) {
      return plain;
    }
    ConsumerRecord<byte[], byte[]> tombstone = new ConsumerRecord<>(topic, 0, 0, key, null);
    plain.headers().forEach((name, value) -> tombstone.headers().add(name, value.getBytes(UTF_8)));
    return new KafkaMessage(tombstone);
  }

  public ConsumerRecord<byte[], byte[]> record() {
    return record;
  }

  public int partition() {
    return record.partition();
  }

  public long offset() {
    return record.offset();
  }

  /** The same record for another topic. Clients hash keys differently, so the partition is kept. */
  public ProducerRecord<byte[], byte[]> to(String topic) {
    Long timestamp = record.timestamp() < 0 ? null : record.timestamp();
    Integer partition = record.partition() == NO_PARTITION ? null : record.partition();
    return new ProducerRecord<>(
        topic, partition, timestamp, record.key(), record.value(), record.headers());
  }

  public ProducerRecord<byte[], byte[]> to(String topic, @Nullable MessageEdit revision) {
    ProducerRecord<byte[], byte[]> same = to(topic);
    if (revision == null) {
      return same;
    }
    Headers headers = same.headers();
    revision.removed().forEach(headers::remove);
    revision
        .changed()
        .forEach((name, text) -> headers.remove(name).add(name, text.getBytes(UTF_8)));
    return new ProducerRecord<>(
        topic, same.partition(), same.timestamp(), same.key(), revision.body(), headers);
  }

  @Override
  public byte[] body() {
    return record.value() == null ? EMPTY : record.value();
  }

  @Override
  public Map<String, String> headers() {
    Map<String, String> headers = new LinkedHashMap<>();
    for (Header header : record.headers()) {
      headers.compute(header.key(), (name, earlier) -> text(header.value()));
    }
    return headers;
  }

  @Override
  public @Nullable String header(String name) {
    Header header = record.headers().lastHeader(name);
    return header == null ? null : text(header.value());
  }

  @Override
  public byte @Nullable [] headerBytes(String name) {
    Header header = record.headers().lastHeader(name);
    return header == null ? null : header.value();
  }

  @Override
  public byte @Nullable [] recordKey() {
    return record.key();
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String name : List.of(KEY, "partition", "offset", "timestamp")) {
      properties.computeIfAbsent(name, this::property);
    }
    return properties;
  }

  @Override
  public @Nullable String property(String name) {
    return switch (name) {
      case KEY -> text(record.key());
      case "partition" -> partition() == NO_PARTITION ? null : Integer.toString(partition());
      case "offset" -> Long.toString(record.offset());
      case "timestamp" -> record.timestamp() < 0 ? null : Long.toString(record.timestamp());
      default -> null;
    };
  }

  @Override
  public @Nullable String impliedKey() {
    return record.value() == null ? text(record.key()) : null;
  }

  @Override
  public boolean isTombstone() {
    return record.value() == null;
  }

  @Override
  public int sizeBytes() {
    return sizeBytes;
  }

  @Override
  public byte[] metadata() {
    List<byte @Nullable []> fields = new ArrayList<>();
    fields.add(record.topic().getBytes(UTF_8));
    fields.add(record.key());
    for (Header header : record.headers()) {
      fields.add(header.key().getBytes(UTF_8));
      fields.add(header.value());
    }
    ByteBuffer out =
        ByteBuffer.allocate(22 + fields.stream().mapToInt(field -> 4 + length(field)).sum())
            .put(VERSION)
            .putInt(record.partition())
            .putLong(record.offset())
            .putLong(record.timestamp())
            .put((byte) (record.value() == null ? 0 : 1));
    for (byte[] field : fields) {
      out.putInt(field == null ? -1 : field.length).put(field == null ? EMPTY : field);
    }
    return out.array();
  }

  private static byte @Nullable [] take(ByteBuffer in) {
    int length = in.getInt();
    if (length < 0) {
      return null;
    }
    byte[] field = new byte[length];
    in.get(field);
    return field;
  }

  private static int length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  private static @Nullable String text(byte @Nullable [] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
