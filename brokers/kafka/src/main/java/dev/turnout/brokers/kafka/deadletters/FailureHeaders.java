package dev.turnout.brokers.kafka.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/** Reads and writes the headers that say why a record is a dead letter, and its origin. */
public final class FailureHeaders {
  private static final String PARTITION = "x-turnout-partition";
  private static final String TIMESTAMP = "x-turnout-timestamp";

  /** Ours, laravel-kafka, Spring (three kinds), Kafka Connect, Kafka Streams and SmallRye. */
  private static final List<String> REASONS =
      List.of(
          FailureMarks.REASON,
          "kafka_throwable_message",
          "kafka_dlt-exception-message",
          "kafka_exception-message",
          "x-exception-message",
          "__connect.errors.exception.message",
          "__streams.errors.message",
          "dead-letter-reason");

  private static final List<String> TYPES =
      List.of(
          "kafka_throwable_class_name",
          "kafka_dlt-exception-cause-fqcn",
          "kafka_dlt-exception-fqcn",
          "kafka_exception-cause-fqcn",
          "kafka_exception-fqcn",
          "x-exception-fqcn",
          "__connect.errors.exception.class.name",
          "__streams.errors.exception",
          "dead-letter-exception-class-name");

  private static final List<String> PARTITIONS =
      List.of(
          PARTITION,
          "kafka_dlt-original-partition",
          "kafka_original-partition",
          "x-original-partition",
          "__connect.errors.partition",
          "__streams.errors.partition",
          "dead-letter-partition");

  private static final List<String> COUNTS =
      List.of(FailureMarks.ATTEMPTS, "kafka_deliveryAttempt");

  /** Spring's retry topics put the number of the next attempt here, not of the last one. */
  private static final String NEXT_ATTEMPT = "retry_topic-attempts";

  private static final List<String> MARKS =
      List.of(
          FailureMarks.REASON,
          FailureMarks.ATTEMPTS,
          FailureMarks.FAILED_AT,
          PARTITION,
          TIMESTAMP,
          "kafka_throwable_",
          "kafka_dlt-",
          "kafka_exception-",
          "kafka_original-",
          "kafka_deliveryAttempt",
          "retry_topic-",
          "x-exception-",
          "x-original-topic",
          "x-original-partition",
          "x-original-offset",
          "x-original-timestamp",
          "__connect.errors.",
          "__streams.errors.",
          "dead-letter-");

  private FailureHeaders() {}

  /** Makes a worker's dead letter. Its timestamp, which retention uses, is the failure's time. */
  public static KafkaMessage mark(KafkaMessage message, FailureMarks marks, int partitions) {
    Headers headers = KafkaMessage.newHeaders();
    message.record().headers().forEach(headers::add);
    Map<String, String> added = new TreeMap<>(marks.headers());
    added.put(PARTITION, Integer.toString(message.partition()));
    added.compute(TIMESTAMP, (name, none) -> message.property("timestamp"));
    added.forEach((name, value) -> headers.add(name, value.getBytes(UTF_8)));
    return letter(message, marks, partitions, headers);
  }

  /** Makes a dead letter without failure headers, for a record that is too large with them. */
  public static KafkaMessage bare(KafkaMessage message, FailureMarks marks, int partitions) {
    return letter(message, marks, partitions, message.record().headers());
  }

  private static KafkaMessage letter(
      KafkaMessage message, FailureMarks marks, int partitions, Headers headers) {
    return message.with(message.partition() % partitions, marks.failedAt().toEpochMilli(), headers);
  }

  /**
   * @param ownPartition whether to use the record's own partition when no header gives the original
   */
  static DeadLetter read(ConsumerRecord<byte[], byte[]> record, boolean ownPartition) {
    Headers headers = record.headers();
    String reason =
        Stream.of(TYPES, REASONS)
            .flatMap(names -> first(headers, names).stream())
            .map(value -> new String(value, UTF_8))
            .collect(Collectors.joining(": "));
    Optional<Integer> attempts =
        number(headers, COUNTS).or(() -> number(headers, List.of(NEXT_ATTEMPT)).map(n -> n - 1));
    int partition =
        number(headers, PARTITIONS)
            .orElse(ownPartition ? record.partition() : KafkaMessage.NO_PARTITION);
    return new DeadLetter(
        record.partition() + ":" + record.offset(),
        unmarked(record, partition),
        record.timestamp() < 0 ? null : Instant.ofEpochMilli(record.timestamp()),
        reason.isEmpty() ? null : reason,
        attempts.orElse(null));
  }

  private static KafkaMessage unmarked(ConsumerRecord<byte[], byte[]> record, int partition) {
    Headers kept = KafkaMessage.newHeaders();
    for (Header header : record.headers()) {
      if (MARKS.stream().noneMatch(header.key()::startsWith)) {
        kept.add(header);
      }
    }
    long timestamp =
        first(record.headers(), List.of(TIMESTAMP))
            .map(value -> new String(value, UTF_8))
            .filter(text -> text.matches("[0-9]{1,18}"))
            .map(Long::parseLong)
            .orElse(record.timestamp());
    return new KafkaMessage(record).with(partition, timestamp, kept);
  }

  private static Optional<byte[]> first(Headers headers, List<String> names) {
    return names.stream()
        .map(headers::lastHeader)
        .filter(Objects::nonNull)
        .map(Header::value)
        .filter(value -> value != null && value.length > 0)
        .findFirst();
  }

  /** Spring writes a number as four bytes, and the other frameworks as decimal text. */
  private static Optional<Integer> number(Headers headers, List<String> names) {
    return first(headers, names)
        .flatMap(
            value -> {
              String text = new String(value, UTF_8);
              if (text.matches("[0-9]{1,9}")) {
                return Optional.of(Integer.parseInt(text));
              }
              return value.length == Integer.BYTES && value[0] == 0
                  ? Optional.of(ByteBuffer.wrap(value).getInt())
                  : Optional.empty();
            });
  }
}
