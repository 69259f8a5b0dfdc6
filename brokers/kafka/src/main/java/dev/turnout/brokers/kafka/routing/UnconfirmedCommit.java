package dev.turnout.brokers.kafka.routing;

import static java.util.Objects.requireNonNull;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.client.TransactionAdmin.OpenTransaction;
import dev.turnout.common.Await;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transaction that the coordinator has accepted for commit, but whose markers may be missing.
 *
 * @param written the offsets of its records in each partition
 * @param read the partitions whose offsets it commits for the group
 */
public record UnconfirmedCommit(
    Map<TopicPartition, WrittenRange> written, String group, Set<TopicPartition> read) {
  private static final Logger LOG = LoggerFactory.getLogger(UnconfirmedCommit.class);
  private static final Duration MARKER_WAIT = Duration.ofSeconds(1);

  /**
   * Waits until every partition has the commit marker. A partition that missed it would treat the
   * producer's next transaction as part of this one, and an abort would then lose both.
   */
  public boolean awaitMarkers(TransactionAdmin transactions, String id, long producerId) {
    long deadline = System.nanoTime() + MARKER_WAIT.toNanos();
    try {
      return await(deadline, () -> isOver(transactions, id, producerId))
          && await(deadline, () -> !transactions.holdOffsets(group, read, MARKER_WAIT));
    } catch (BrokerException e) {
      LOG.debug("The last commit could not be confirmed", e);
      return false;
    }
  }

  /**
   * Goes by the last stable offset, which moves only once the marker is replicated. A leader
   * reports the transaction as ended as soon as it alone has the marker, which a leader change can
   * undo.
   */
  private boolean isOver(TransactionAdmin transactions, String id, long producerId) {
    Map<TopicPartition, Long> behind =
        transactions
            .cluster()
            .offsets(written.keySet(), OffsetSpec.latest(), READ_COMMITTED, MARKER_WAIT);
    behind.entrySet().removeIf(stable -> stable.getValue() > rangeIn(stable.getKey()).last());
    // A stable offset at this transaction's first record means that its marker is missing.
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
   * Handles partitions where another producer's transaction holds the last stable offset back. The
   * coordinator completes a commit once every marker that it sent is replicated, and the leaders'
   * lists of open transactions show whether it left one out.
   */
  private static boolean isOverBehindOthers(
      TransactionAdmin transactions, Map<TopicPartition, Long> stable, String id, long producerId) {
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
      TransactionAdmin transactions, Map<TopicPartition, Long> stable, long producerId) {
    List<OpenTransaction> open = transactions.openOn(stable.keySet(), MARKER_WAIT);
    return open.stream().noneMatch(each -> each.producerId() == producerId)
        && open.stream()
                .filter(each -> each.offset() == requireNonNull(stable.get(each.partition())))
                .count()
            == stable.size();
  }

  private static boolean await(long deadline, BooleanSupplier over) {
    return Await.byPolling(Duration.ofNanos(deadline - System.nanoTime()), pause -> pause, over);
  }
}
