package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.CommitFailedException;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Collects the offsets of a source's finished batches, and commits them to its group. */
final class OffsetCommitter {
  private static final Logger LOG = LoggerFactory.getLogger(OffsetCommitter.class);

  /** Commits are this far apart during a backlog, since each one briefly stops the routing. */
  private static final Duration BACKLOG_INTERVAL = Duration.ofMillis(500);

  private final Consumer<byte[], byte[]> consumer;
  private final Duration interval;
  private final Map<TopicPartition, OffsetAndMetadata> finished = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> inTransaction = new HashMap<>();
  private final Stopwatch sinceCommit = Stopwatch.started();

  OffsetCommitter(Consumer<byte[], byte[]> consumer, Duration interval) {
    this.consumer = consumer;
    this.interval = interval;
  }

  /** Adds the offset of a finished batch that can no longer be undone. */
  void add(KafkaBatch batch) {
    finished.put(batch.partition, batch.next);
  }

  boolean isPending() {
    return !finished.isEmpty();
  }

  /** The interval runs from the last commit, so a lone record on a quiet route does not wait. */
  boolean isDue(boolean behind) {
    return sinceCommit.isOver(interval) && (!behind || sinceCommit.isOver(BACKLOG_INTERVAL));
  }

  /** Adds these batches' offsets to the writer's transaction; false if it must be aborted. */
  boolean addToTransaction(KafkaWriter writer, List<KafkaBatch> batches) {
    inTransaction.clear();
    inTransaction.putAll(finished);
    batches.forEach(batch -> inTransaction.put(batch.partition, batch.next));
    try {
      writer.open().sendOffsetsToTransaction(Map.copyOf(inTransaction), consumer.groupMetadata());
      return true;
    } catch (KafkaException e) {
      BrokerException problem = KafkaErrors.of("commit", e);
      if (problem.needsOperator()) {
        throw problem;
      }
      LOG.warn("{} Its records will be routed again.", problem.getMessage());
      return false;
    }
  }

  /** Where the transaction wrote and read, once these batches have been added to it. */
  UnconfirmedCommit transactionContents(List<KafkaBatch> batches) {
    Map<TopicPartition, WrittenRange> written = new HashMap<>();
    for (KafkaBatch batch : batches) {
      for (Map.Entry<String, WrittenRange> range : batch.written().entrySet()) {
        TopicPartition to = new TopicPartition(range.getKey(), batch.partition.partition());
        written.merge(to, range.getValue(), WrittenRange::including);
      }
    }
    return new UnconfirmedCommit(
        written, consumer.groupMetadata().groupId(), Set.copyOf(inTransaction.keySet()));
  }

  void transactionCommitted() {
    finished.entrySet().removeAll(inTransaction.entrySet());
    sinceCommit.start();
  }

  void commitWithoutTransaction() {
    if (finished.isEmpty()) {
      return;
    }
    try {
      consumer.commitSync(finished);
      finished.clear();
    } catch (CommitFailedException | RebalanceInProgressException e) {
      LOG.debug("The offsets will be committed or dropped when the rebalance ends", e);
    }
    sinceCommit.start();
  }

  void forget() {
    finished.clear();
  }
}
