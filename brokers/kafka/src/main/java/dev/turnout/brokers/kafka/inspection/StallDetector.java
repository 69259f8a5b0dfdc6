package dev.turnout.brokers.kafka.inspection;

import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.Topic;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.client.TransactionIds;
import dev.turnout.common.Await;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.apache.kafka.clients.admin.TransactionDescription;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;

/**
 * Detects a probable hanging transaction with only the Describe permission. An offset has stalled
 * if it does not move although every live transaction that could hold it back has ended.
 */
record StallDetector(ClusterAdmin cluster, TransactionAdmin transactions) {
  /** Time for short transactions to end, when this user may not see their producers' ids. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  private static final int POLL_MILLIS = 100;

  private static final Set<TransactionState> LIVE =
      Set.of(
          TransactionState.ONGOING,
          TransactionState.PREPARE_COMMIT,
          TransactionState.PREPARE_ABORT);

  /** The offset at which each stalled partition's consumers stop. */
  Map<TopicPartition, Long> on(Collection<TopicPartition> partitions) {
    return watch(
        () -> cluster.firstOpenOffsets(partitions),
        (id, live) -> live.topicPartitions().stream().anyMatch(partitions::contains));
  }

  /** Whether the group's offsets have stalled. Only a transaction's id reveals its group. */
  boolean inOffsets(String group, Topic topic, TransactionIds ids) {
    Supplier<Map<String, Map<TopicPartition, Long>>> held =
        () ->
            transactions.holdOffsets(group, topic.partitions(), KafkaClientFactory.CALL_TIMEOUT)
                ? Map.of(group, cluster.committed(group, topic))
                : Map.of();
    return !watch(held, (id, live) -> ids.owns(id)).isEmpty();
  }

  private <K, V> Map<K, V> watch(
      Supplier<Map<K, V>> held, BiPredicate<String, TransactionDescription> suspect) {
    Map<K, V> still = new HashMap<>(held.get());
    BooleanSupplier moved =
        () -> {
          still.entrySet().retainAll(held.get().entrySet());
          return still.isEmpty();
        };
    if (still.isEmpty() || Await.byPolling(GRACE, pause -> POLL_MILLIS, moved)) {
      return Map.of();
    }
    Duration patience = cluster.settings().commitInterval().plus(GRACE);
    for (String id : transactions.inState(LIVE.toArray(TransactionState[]::new))) {
      TransactionDescription seen = live(id).filter(it -> suspect.test(id, it)).orElse(null);
      // A transaction that lasts longer is slow or orphaned, so a later check has to decide.
      if (seen != null
          && !Await.byPolling(patience, pause -> POLL_MILLIS, () -> hasEnded(id, seen))) {
        return Map.of();
      }
    }
    return moved.getAsBoolean() ? Map.of() : still;
  }

  private boolean hasEnded(String id, TransactionDescription seen) {
    return live(id)
        .filter(now -> now.transactionStartTimeMs().equals(seen.transactionStartTimeMs()))
        .isEmpty();
  }

  private Optional<TransactionDescription> live(String id) {
    return transactions.describe(id).filter(found -> LIVE.contains(found.state()));
  }
}
