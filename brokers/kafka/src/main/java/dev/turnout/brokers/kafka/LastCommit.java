package dev.turnout.brokers.kafka;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Stopwatch;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnsupportedVersionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A transaction that the coordinator has promised to commit.
 *
 * @param written the partitions that have its records
 * @param read the partitions whose offsets it holds for the group
 */
record LastCommit(Set<TopicPartition> written, String group, Set<TopicPartition> read) {
  private static final Logger LOG = LoggerFactory.getLogger(LastCommit.class);
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /**
   * Waits until it is seen to be over everywhere. A partition that missed the marker would take the
   * producer's next transaction for more of this one, and an abort would then lose both.
   */
  boolean awaitMarkers(Transactions transactions, long producerId) {
    Stopwatch waiting = Stopwatch.started();
    try {
      return await(waiting, () -> !isOpen(transactions, producerId))
          && await(waiting, () -> !transactions.holdOffsets(group, read, PATIENCE));
    } catch (BrokerException e) {
      LOG.debug("The last commit could not be confirmed", e);
      return false;
    }
  }

  private boolean isOpen(Transactions transactions, long producerId) {
    try {
      return transactions.openOn(written, PATIENCE).stream()
          .anyMatch(open -> open.producerId() == producerId);
    } catch (BrokerException e) {
      if (!e.needsOperator() && !(e.getCause() instanceof UnsupportedVersionException)) {
        throw e;
      }
      // This needs no Read, but cannot tell whose transaction it is.
      return transactions.cluster().hasOpenTransaction(written);
    }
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
