package dev.turnout.brokers.kafka.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.deadletters.FailureHeaders;
import dev.turnout.brokers.kafka.intake.AssignedPartitions.RecordClaim;
import dev.turnout.brokers.kafka.routing.KafkaSink;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Sends a worker's dead letters, and tracks each until the dead-letter topic confirms it. */
final class KafkaDeadLetterSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaDeadLetterSender.class);
  private static final long CONFIRM_WAIT_MILLIS = 1000;

  private final String topic;
  private final KafkaSink sink;

  private final Map<RecordClaim, CompletableFuture<SendResult>> sent = new HashMap<>();
  private final Set<RecordClaim> tooLargeWithMarks = new HashSet<>();
  private String lastReason = "";

  KafkaDeadLetterSender(ClusterAdmin cluster, String topic) {
    this.topic = topic;
    this.sink = new KafkaSink(cluster, topic, /* copies= */ false);
  }

  /** An open producer would ask the broker to create the topic again if it were deleted. */
  void closeIfIdle() {
    if (sent.values().stream().allMatch(CompletableFuture::isDone)) {
      sink.close();
    }
  }

  /** Finishes the claims whose dead letters are confirmed, and returns the unconfirmed ones. */
  List<Settlement> bury(List<Settlement.Bury> burials) {
    sent.keySet().removeIf(claim -> !claim.isOpen());
    tooLargeWithMarks.removeIf(claim -> !claim.isOpen());
    List<Settlement.Bury> open = burials.stream().filter(one -> claimOf(one).isOpen()).toList();
    send(open.stream().filter(one -> !sent.containsKey(claimOf(one))).toList());
    List<Settlement> unconfirmed = new ArrayList<>();
    for (Settlement.Bury burial : open) {
      if (isConfirmed(claimOf(burial))) {
        claimOf(burial).finish();
      } else {
        unconfirmed.add(burial);
      }
    }
    closeIfIdle();
    return unconfirmed;
  }

  private void send(List<Settlement.Bury> burials) {
    if (burials.isEmpty()) {
      return;
    }

    int partitions = sink.partitions();
    CompletableFuture<List<SendResult>> results =
        sink.send(burials.stream().<Message>map(one -> letter(one, partitions)).toList());
    List<CompletableFuture<SendResult>> each =
        IntStream.range(0, burials.size())
            .mapToObj(n -> results.thenApply(all -> all.get(n)))
            .toList();
    for (int n = 0; n < burials.size(); n++) {
      sent.put(claimOf(burials.get(n)), each.get(n));
    }
    CompletableFuture.allOf(each.toArray(CompletableFuture<?>[]::new))
        .completeOnTimeout(null, CONFIRM_WAIT_MILLIS, TimeUnit.MILLISECONDS)
        .join();
  }

  private KafkaMessage letter(Settlement.Bury burial, int partitions) {
    RecordClaim claim = claimOf(burial);
    return tooLargeWithMarks.contains(claim)
        ? FailureHeaders.bare(claim.message(), burial.marks(), partitions)
        : FailureHeaders.mark(claim.message(), burial.marks(), partitions);
  }

  private boolean isConfirmed(RecordClaim claim) {
    if (!requireNonNull(sent.get(claim)).isDone()) {
      return false;
    }
    SendResult result = sent.remove(claim).join();
    if (result instanceof SendResult.Confirmed) {
      return true;
    }
    if (result instanceof SendResult.Unfit) {
      tooLargeWithMarks.add(claim);
    }
    String reason = SendResult.reasonOf(result);
    if (!reason.equals(lastReason)) {
      lastReason = reason;
      LOG.warn("Topic {} did not take a dead letter: {}.", topic, reason);
    }
    return false;
  }

  private static RecordClaim claimOf(Settlement settlement) {
    return (RecordClaim) settlement.claim();
  }

  @Override
  public void close() {
    sink.close();
  }
}
