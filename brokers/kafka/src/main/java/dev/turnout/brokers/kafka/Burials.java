package dev.turnout.brokers.kafka;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.Settlement;
import dev.turnout.brokers.Sink;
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
final class Burials implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Burials.class);
  private static final long PATIENCE_MILLIS = 1000;

  private final String topic;
  private final Destinations destinations;
  private final Sink sink;
  private final Map<Holdings.Claimed, CompletableFuture<SendResult>> sent = new HashMap<>();
  private final Set<Holdings.Claimed> tooLargeWithMarks = new HashSet<>();
  private String lastReason = "";

  Burials(Clients clients, Cluster cluster, String topic) {
    this.topic = topic;
    this.destinations = new Destinations(cluster);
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
    Topic found = destinations.look(topic);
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
        .completeOnTimeout(null, PATIENCE_MILLIS, TimeUnit.MILLISECONDS)
        .join();
  }

  private KafkaMessage letter(Settlement.Bury burial, int partitions) {
    Holdings.Claimed claim = claimOf(burial);
    return tooLargeWithMarks.contains(claim)
        ? FailureHeaders.bare(claim.message(), burial.marks(), partitions)
        : FailureHeaders.mark(claim.message(), burial.marks(), partitions);
  }

  private boolean isConfirmed(Holdings.Claimed claim) {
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

  private static Holdings.Claimed claimOf(Settlement settlement) {
    return (Holdings.Claimed) settlement.claim();
  }

  @Override
  public void close() {
    sink.close();
  }
}
