package dev.turnout.brokers.kafka.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Writes to one topic with a producer of its own, outside any transaction. */
public final class KafkaSink implements Sink {
  /** The headers by which frameworks are told where to answer. */
  private static final List<String> REPLY_HEADERS =
      List.of("reply_to", "reply-to", "replyTo", "kafka_replyTopic", "kafka_replyPartition");

  private final String topic;
  private final DestinationTopics destinations;
  private final KafkaWriter writer;
  private final boolean copies;
  private final boolean shadow;

  /**
   * @param copies whether it writes copies of records, as opposed to records that are to be run
   */
  public KafkaSink(ClusterAdmin cluster, String topic, boolean copies) {
    this.topic = topic;
    this.copies = copies;
    this.shadow = cluster.settings().topology().isShadow(topic);
    this.destinations = new DestinationTopics(cluster);
    // Originals are compressed, since one may have fitted its first topic only that way.
    this.writer = new KafkaWriter(cluster, destinations, copies ? "none" : "gzip");
  }

  /**
   * Looks the topic up afresh, so that the next send also notices a deletion. 1 if it is missing.
   */
  public int partitions() {
    Topic found = destinations.lookup(topic);
    return found == null ? 1 : found.size();
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Message> messages) {
    List<CompletableFuture<SendResult>> results = new ArrayList<>(messages.size());
    SendResult blocked = null;
    for (Message message : messages) {
      CompletableFuture<SendResult> result;
      try {
        result = blocked == null ? write(message) : CompletableFuture.completedFuture(blocked);
      } catch (KafkaException | BrokerException | IllegalStateException e) {
        writer.abort();
        blocked = new SendResult.Refused(KafkaErrors.reason(KafkaErrors.of("write", e)));
        result = CompletableFuture.completedFuture(blocked);
      }
      if (result.getNow(null) instanceof SendResult.Unknown unknown) {
        // Refuse the rest, since each could block the producer for another timeout.
        blocked = new SendResult.Refused(unknown.reason());
      }
      results.add(result);
    }
    return CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
        .thenApply(all -> results.stream().map(CompletableFuture::join).toList());
  }

  // The outcome comes through the callback.
  @SuppressWarnings("FutureReturnValueIgnored")
  private CompletableFuture<SendResult> write(Message message) {
    ProducerRecord<byte[], byte[]> record = record(message);
    if (shadow) {
      record.headers().remove(ShadowMark.HEADER).add(ShadowMark.HEADER, topic.getBytes(UTF_8));
    }
    String obstacle =
        destinations.obstacle(topic, Objects.requireNonNullElse(record.partition(), 0));
    if (obstacle != null) {
      return CompletableFuture.completedFuture(new SendResult.Refused(obstacle));
    }
    CompletableFuture<SendResult> result = new CompletableFuture<>();
    writer
        .open()
        .send(withSafeTimestamp(record), (written, failure) -> result.complete(outcome(failure)));
    return result;
  }

  /** Drops an old original's timestamp, so that retention does not delete the record unread. */
  private ProducerRecord<byte[], byte[]> withSafeTimestamp(ProducerRecord<byte[], byte[]> record) {
    if (copies
        || record.timestamp() == null
        || System.currentTimeMillis() - record.timestamp() < destinations.retentionMillis() / 2) {
      return record;
    }
    return new ProducerRecord<>(
        topic, record.partition(), record.key(), record.value(), record.headers());
  }

  private static SendResult outcome(@Nullable Exception failure) {
    if (failure == null) {
      return SendResult.CONFIRMED;
    }
    return KafkaErrors.isAboutRecord(failure)
        ? new SendResult.Unfit(KafkaErrors.reason(failure))
        : new SendResult.Unknown(KafkaErrors.reason(failure));
  }

  private ProducerRecord<byte[], byte[]> record(Message message) {
    if (message instanceof KafkaMessage original) {
      ProducerRecord<byte[], byte[]> copy = original.to(topic);
      if (copies) {
        REPLY_HEADERS.forEach(copy.headers()::remove);
      }
      return copy;
    }
    String key = message.property(KafkaMessage.KEY);
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(topic, key == null ? null : key.getBytes(UTF_8), message.body());
    message.headers().forEach((name, value) -> record.headers().add(name, value.getBytes(UTF_8)));
    return record;
  }

  /** Closes the producer. A later send opens another. */
  @Override
  public void close() {
    writer.abort();
  }
}
