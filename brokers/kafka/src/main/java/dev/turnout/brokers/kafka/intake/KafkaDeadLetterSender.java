package dev.turnout.brokers.kafka.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.deadletters.FailureHeaders;
import dev.turnout.brokers.kafka.routing.DestinationTopics;
import dev.turnout.brokers.kafka.routing.KafkaSink;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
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
  private final DestinationTopics destinations;
  private final Sink sink;
  private final Map<AssignedPartitions.RecordClaim, CompletableFuture<SendResult>> sent =
      new HashMap<>();
  private final Set<AssignedPartitions.RecordClaim> tooLargeWithMarks = new HashSet<>();
  private String lastReason = "";

  KafkaDeadLetterSender(KafkaClientFactory clients, ClusterAdmin cluster, String topic) {
    this.topic = topic;
    this.destinations = new DestinationTopics(cluster);
    this.sink = KafkaSink.forOriginals(clients, cluster, topic);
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
    return unconfirmed;
  }

  private void send(List<Settlement.Bury> burials) {
    if (burials.isEmpty()) {
      return;
    }
    Topic found = destinations.lookup(topic);
    int partitions = found == null ? 1 : found.size();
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
    AssignedPartitions.RecordClaim claim = claimOf(burial);
    return tooLargeWithMarks.contains(claim)
        ? FailureHeaders.bare(claim.message(), burial.marks(), partitions)
        : FailureHeaders.mark(claim.message(), burial.marks(), partitions);
  }

  private boolean isConfirmed(AssignedPartitions.RecordClaim claim) {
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

  private static AssignedPartitions.RecordClaim claimOf(Settlement settlement) {
    return (AssignedPartitions.RecordClaim) settlement.claim();
  }

  @Override
  public void close() {
    sink.close();
  }
}
