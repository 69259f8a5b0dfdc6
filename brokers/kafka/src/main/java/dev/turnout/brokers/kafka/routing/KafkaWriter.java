package dev.turnout.brokers.kafka.routing;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaClientFactory;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.client.TransactionIds;
import dev.turnout.common.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Owns a producer, opened on demand, and its transaction if the route uses them. After an abort or
 * an unconfirmed commit it opens a producer with a new id, so that a marker that Kafka left out
 * cannot merge two transactions.
 */
public final class KafkaWriter {
  public static final String NO_COORDINATOR =
      "Kafka has no transaction coordinator ready. A cluster of fewer than three brokers needs"
          + " a lower transaction.state.log.replication.factor, or `delivery: at-least-once`.";

  private static final int COMMIT_ATTEMPTS = 3;

  /** Each commit uses an epoch, and after 32,767 the coordinator forgets the producer id. */
  private static final int COMMITS_PER_ID = 30_000;

  private final KafkaClientFactory clients;
  private final TransactionAdmin transactions;
  private final DestinationTopics destinations;
  private final String compression;
  private final Executor thread =
      new ThreadPoolExecutor(
          0,
          1,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          DaemonThreads.named("kafka-writer"));
  private CompletableFuture<Void> submitted = CompletableFuture.completedFuture(null);
  private @Nullable String idPrefix;
  private @Nullable String transactionalId;
  private long producerId;
  private int commits;
  private @Nullable UnconfirmedCommit unconfirmed;
  private @Nullable Producer<byte[], byte[]> producer;
  private boolean inTransaction;

  KafkaWriter(ClusterAdmin cluster, DestinationTopics destinations, String compression) {
    this.clients = cluster.clients();
    this.transactions = new TransactionAdmin(cluster);
    this.destinations = destinations;
    this.compression = compression;
  }

  /** Makes later writes transactional. */
  void useIds(String next) {
    if (!next.equals(idPrefix)) {
      abort();
      idPrefix = next;
    }
  }

  Producer<byte[], byte[]> open() {
    if (producer == null) {
      transactionalId = idPrefix == null ? null : TransactionIds.next(idPrefix);
      producer = clients.producer(transactionalId, destinations.batchBytes(), compression);
      if (transactionalId != null) {
        initTransactions(producer, transactionalId);
      }
    }
    return producer;
  }

  private void initTransactions(Producer<byte[], byte[]> opened, String id) {
    try {
      opened.initTransactions();
    } catch (TimeoutException e) {
      throw new BrokerException(NO_COORDINATOR, e);
    }
    commits = 0;
    producerId = transactions.producerId(id);
  }

  /**
   * Runs the writes on a separate thread, in order and inside the transaction. The producer can
   * block, and copying records into its batches is a third of the work of routing them.
   */
  void submit(Consumer<Producer<byte[], byte[]>> writing) {
    UnconfirmedCommit last = unconfirmed;
    unconfirmed = null;
    if (last != null
        && (commits >= COMMITS_PER_ID
            || !last.awaitMarkers(transactions, requireNonNull(transactionalId), producerId))) {
      abort();
    }
    Producer<byte[], byte[]> opened = open();
    if (transactionalId != null && !inTransaction) {
      opened.beginTransaction();
      inTransaction = true;
    }
    submitted = CompletableFuture.runAsync(() -> writing.accept(opened), thread);
  }

  boolean inTransaction() {
    return inTransaction;
  }

  /** After a timeout the commit may be under way, so this repeats it and does not abort. */
  void commit(UnconfirmedCommit contents) {
    unconfirmed = contents;
    commits++;
    for (int attempt = 1; inTransaction; attempt++) {
      try {
        open().commitTransaction();
        inTransaction = false;
      } catch (TimeoutException e) {
        if (attempt == COMMIT_ATTEMPTS) {
          throw e;
        }
      }
    }
  }

  /**
   * Drops the producer and has the cluster abort its transaction. Unlike the producer's own abort,
   * this works in any state and does not wait for writes to a topic that has gone.
   */
  void abort() {
    boolean committing = unconfirmed != null;
    unconfirmed = null;
    if (producer != null) {
      producer.close(Duration.ZERO);
      producer = null;
      // This does not wait long, since a closed producer fails the remaining writes at once.
      submitted.join();
    }
    if (inTransaction) {
      inTransaction = false;
      if (committing) {
        transactions.abortUnlessCommitted(requireNonNull(transactionalId));
      } else {
        transactions.fence(requireNonNull(transactionalId));
      }
    }
  }
}
