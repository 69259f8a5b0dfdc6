package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Consecutive records of one partition, with the state of their sends. */
public final class KafkaBatch implements Batch {
  final TopicPartition partition;

  /** The offset to commit once this batch is done. */
  final OffsetAndMetadata next;

  /** Whether this is one record that may be rejected, and so gets a transaction to itself. */
  final boolean single;

  /** Negative for a batch of nothing but transaction markers, which is never handed out. */
  final long firstOffset;

  final long bytes;
  public final CompletableFuture<Boolean> outcome = new CompletableFuture<>();
  final List<BatchSendAttempt> attempts = new ArrayList<>(1);
  boolean settled;

  /** Whether it was handed out while a transaction was ending, and so belongs to the next one. */
  boolean deferred;

  private List<Message> messages;
  private final OpenBatches owner;

  KafkaBatch(
      OpenBatches owner,
      TopicPartition partition,
      List<Message> messages,
      OffsetAndMetadata next,
      long bytes,
      boolean single) {
    this.owner = owner;
    this.partition = partition;
    this.messages = messages;
    this.next = next;
    this.bytes = bytes;
    this.single = single;
    this.settled = messages.isEmpty();
    this.firstOffset = settled ? -1 : ((KafkaMessage) messages.get(0)).offset();
  }

  @Override
  public List<Message> messages() {
    return messages;
  }

  @Override
  public CompletableFuture<List<SendResult>> send(List<Send> sends) {
    return owner.send(this, sends);
  }

  @Override
  public CompletableFuture<Boolean> settle() {
    if (!settled) {
      settled = true;
      // Records kept until the commit would be copied by every garbage collection before it.
      messages = List.of();
      owner.settled(this);
    }
    return outcome;
  }

  @Override
  public boolean stagesSends() {
    return owner.transactional();
  }

  /** The offsets at which its records were written, by topic. */
  public Map<String, WrittenRange> written() {
    Map<String, WrittenRange> written = new HashMap<>();
    for (BatchSendAttempt attempt : attempts) {
      attempt
          .written()
          .forEach((topic, range) -> written.merge(topic, range, WrittenRange::including));
    }
    return written;
  }

  /** Settled, with every write acknowledged. */
  boolean isDone() {
    return settled && attempts.stream().allMatch(BatchSendAttempt::isAcknowledged);
  }

  @Nullable KafkaMessage firstRefused() {
    for (BatchSendAttempt attempt : attempts) {
      if (attempt.firstRefused() != null) {
        return attempt.firstRefused();
      }
    }
    return null;
  }
}
