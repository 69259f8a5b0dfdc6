package dev.turnout.brokers.kafka;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.brokers.kafka.Transactions.Open;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transaction that the coordinator has promised to commit.
 *
 * @param written where its records are
 * @param read the partitions whose offsets it holds for the group
 */
record LastCommit(
    Map<TopicPartition, WrittenRange> written, String group, Set<TopicPartition> read) {
  private static final Logger LOG = LoggerFactory.getLogger(LastCommit.class);
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /**
   * Waits until it is seen to be over everywhere. A partition that missed the marker would take the
   * producer's next transaction for more of this one, and an abort would then lose both.
   */
  boolean awaitMarkers(Transactions transactions, String id, long producerId) {
    Stopwatch waiting = Stopwatch.started();
    try {
      return await(waiting, () -> isOver(transactions, id, producerId))
          && await(waiting, () -> !transactions.holdOffsets(group, read, PATIENCE));
    } catch (BrokerException e) {
      LOG.debug("The last commit could not be confirmed", e);
      return false;
    }
  }

  /**
   * A leader describes a transaction as ended once it has the marker itself, which a change of
   * leader can still undo. The last stable offset moves only when the marker is replicated.
   */
  private boolean isOver(Transactions transactions, String id, long producerId) {
    Map<TopicPartition, Long> behind =
        transactions.ends(written.keySet(), READ_COMMITTED, PATIENCE);
    behind.entrySet().removeIf(stable -> stable.getValue() > rangeIn(stable.getKey()).last());
    // Held at this transaction's first record, it waits for the marker, and no more need be asked.
    boolean heldByThis =
        behind.entrySet().stream()
            .anyMatch(stable -> stable.getValue() == rangeIn(stable.getKey()).first());
    return behind.isEmpty()
        || (!heldByThis && isOverBehindOthers(transactions, behind, id, producerId));
  }

  private WrittenRange rangeIn(TopicPartition partition) {
    return requireNonNull(written.get(partition));
  }

  /**
   * Where another producer's transaction holds the last stable offset back, that says nothing of
   * this one. The coordinator completes a commit once each marker that it sent is replicated, and
   * the leaders show whether it left one out.
   */
  private static boolean isOverBehindOthers(
      Transactions transactions, Map<TopicPartition, Long> stable, String id, long producerId) {
    try {
      return areHeldByOthers(transactions, stable, producerId)
          && transactions
              .describe(id)
              .filter(found -> found.state() == TransactionState.COMPLETE_COMMIT)
              .isPresent();
    } catch (BrokerException e) {
      if (!e.needsOperator() && !(e.getCause() instanceof UnsupportedVersionException)) {
        throw e;
      }
      // Without Read, or on an old cluster, nothing tells whose transaction it is.
      return false;
    }
  }

  private static boolean areHeldByOthers(
      Transactions transactions, Map<TopicPartition, Long> stable, long producerId) {
    List<Open> open = transactions.openOn(stable.keySet(), PATIENCE);
    return open.stream().noneMatch(each -> each.producerId() == producerId)
        && open.stream()
                .filter(each -> each.offset() == requireNonNull(stable.get(each.partition())))
                .count()
            == stable.size();
  }

  private static boolean await(Stopwatch waiting, BooleanSupplier over) {
    for (int looks = 0; !over.getAsBoolean(); looks++) {
      if (waiting.isOver(PATIENCE)) {
        return false;
      }
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(looks));
    }
    return true;
  }
}
