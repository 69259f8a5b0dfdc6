package dev.turnout.brokers.kafka.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.kafka.client.ClusterAdmin;
import dev.turnout.brokers.kafka.client.KafkaErrors;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.HeapBudget;
import dev.turnout.common.Stopwatch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The batches that the router has fetched and that are not yet committed. On an exactly-once route
 * they make up the open transaction. When its commit is due it is sealed: the router already reads
 * further batches, but their writes wait for the commit. {@link #undo} cancels them all.
 */
final class OpenBatches {

  private static final Logger LOG = LoggerFactory.getLogger(OpenBatches.class);

  /** A commit gives the shadow lane all its copies at once, and the lane holds twice this much. */
  private static final int MAX_BYTES = 24 << 20;

  private static final int MAX_UNSETTLED_BYTES = 12 << 20;

  private static final Duration STALL_AFTER = Duration.ofSeconds(1);

  /** Well inside the transaction timeout, so that the broker never has to end one of ours. */
  private static final Duration MAX_AGE = Duration.ofSeconds(40);

  private final boolean transactional;
  private final OffsetCommitter commits;
  private final WriteFailureHandler failureHandler;
  private final DestinationTopics destinations;
  private final PolledBatches polled;
  private final KafkaWriter bulk;

  /** Writes single-record batches. It compresses, since a record may fit only that way. */
  private final KafkaWriter single;

  private final Deque<KafkaBatch> open = new ArrayDeque<>();
  private final List<Runnable> deferredWrites = new ArrayList<>();

  private @Nullable BrokerException fatalFailure;
  private boolean sealed;
  private long bytes;
  private long unsettledBytes;
  private final Stopwatch age = new Stopwatch();

  OpenBatches(
      ClusterAdmin cluster,
      boolean transactional,
      Consumer<byte[], byte[]> consumer,
      DestinationTopics destinations,
      PolledBatches polled) {
    this.transactional = transactional;
    this.commits = new OffsetCommitter(consumer, cluster.settings().commitInterval());
    this.failureHandler = new WriteFailureHandler(destinations, polled);
    this.destinations = destinations;
    this.polled = polled;
    this.bulk = new KafkaWriter(cluster, destinations, "none");
    this.single = new KafkaWriter(cluster, destinations, "gzip");
  }

  boolean transactional() {
    return transactional;
  }

  /** Opens the producer ahead of the first record. */
  void prepare(String idPrefix, boolean connect) {
    if (transactional()) {
      bulk.useIds(idPrefix);
      single.useIds(idPrefix);
    }
    if (connect) {
      bulk.open();
    }
  }

  /** Whether another batch may be handed out. */
  boolean hasRoom() {
    KafkaBatch last = open.peekLast();
    if (last == null) {
      return true;
    }
    // Nothing may overtake a refused record.
    return bytes < HeapBudget.bound(MAX_BYTES + MAX_UNSETTLED_BYTES)
        && unsettledBytes < HeapBudget.bound(MAX_UNSETTLED_BYTES)
        && !meetsSingle()
        && (last.settled || last.firstRefused() == null);
  }

  private boolean meetsSingle() {
    KafkaBatch next = polled.peek();
    return open.getLast().single || (next != null && next.single);
  }

  void add(KafkaBatch batch) {
    if (open.isEmpty()) {
      age.start();
    }
    batch.deferred = sealed;
    open.add(batch);
    bytes += batch.bytes;
    unsettledBytes += batch.bytes;
    release();
  }

  void settled(KafkaBatch batch) {
    if (!batch.outcome.isDone()) {
      unsettledBytes -= batch.bytes;
      release();
    }
  }

  CompletableFuture<List<SendResult>> send(KafkaBatch batch, List<Send> sends) {
    BatchSendAttempt attempt =
        new BatchSendAttempt(sends.size(), batch.single, failureHandler::recordFailure);
    try {
      if (batch.outcome.isDone() || failureHandler.first() != null || fatalFailure != null) {
        attempt.abandon();
      } else {
        discardRejection(batch);
        // A held batch may be retried many times, so forget the retries that wrote nothing.
        if (batch.attempts.size() > 1) {
          batch.attempts.subList(1, batch.attempts.size()).removeIf(old -> old.topics().isEmpty());
        }
        batch.attempts.add(attempt);
        Runnable writing =
            attempt.prepare(sends, batch.single ? single : bulk, topic -> precheck(topic, batch));
        if (batch.deferred) {
          deferredWrites.add(writing);
        } else {
          writing.run();
        }
      }
    } catch (KafkaException | BrokerException | NumberFormatException e) {
      fatalFailure = KafkaErrors.of("write", e);
      attempt.results.completeExceptionally(fatalFailure);
    }
    return attempt.results;
  }

  private SendResult precheck(String topic, KafkaBatch batch) {
    String obstacle = destinations.obstacle(topic, batch.partition.partition());
    if (obstacle != null) {
      return new SendResult.Refused(obstacle);
    }
    String suspension = destinations.suspension(topic);
    if (suspension == null) {
      return SendResult.CONFIRMED;
    }
    // Without a transaction to abort, the write that failed may have been stored after all.
    return transactional()
        ? new SendResult.Refused(suspension)
        : new SendResult.Unknown(suspension);
  }

  /** Aborts the transaction of a single record that Kafka rejected. It holds nothing else. */
  private void discardRejection(KafkaBatch batch) {
    if (batch.single && batch.attempts.removeIf(old -> old.isAcknowledged() && old.isUnfit())) {
      single.abort();
      sealed = false;
    }
  }

  private void release() {
    completeAll(takeFinished());
  }

  /** Removes and returns the finished batches that no transaction can undo. */
  private List<KafkaBatch> takeFinished() {
    List<KafkaBatch> finished = new ArrayList<>();
    while (!inTransaction() && fatalFailure == null && !open.isEmpty() && open.peek().isDone()) {
      KafkaBatch batch = open.remove();
      bytes -= batch.bytes;
      commits.add(batch);
      finished.add(batch);
    }
    return finished;
  }

  private static void completeAll(List<KafkaBatch> finished) {
    finished.forEach(batch -> batch.outcome.complete(true));
  }

  /**
   * Commits the open batches if that is due, or undoes them if a write has failed or is stuck.
   *
   * @param commitNow whether to commit before the interval is over
   */
  void commitOrUndo(boolean commitNow) {
    if (fatalFailure != null) {
      throw fatalFailure;
    }
    if (!open.isEmpty()) {
      discardRejection(open.peek());
    }
    release();
    if (failureHandler.first() != null || isStuck()) {
      undo();
    } else if (!inTransaction()) {
      if (commitNow || isDue()) {
        commits.commitWithoutTransaction();
      }
    } else {
      sealed |=
          commitNow
              || bytes >= HeapBudget.bound(MAX_BYTES)
              || meetsSingle()
              || (polled.peek() == null && isDue());
      if (commitNow) {
        deferUntouched();
      }
      if (sealed && open.stream().allMatch(batch -> batch.deferred || batch.isDone())) {
        commit();
      }
    }
  }

  /** Moves batches with no sends to the next transaction, so they do not delay this commit. */
  private void deferUntouched() {
    Iterator<KafkaBatch> newestFirst = open.descendingIterator();
    while (newestFirst.hasNext()) {
      KafkaBatch batch = newestFirst.next();
      if (!batch.deferred && !batch.attempts.isEmpty()) {
        return;
      }
      batch.deferred = true;
    }
  }

  /**
   * Aborts a transaction that a held record keeps open, since it hides all later records from
   * consumers. On redelivery the held record gets its own batch, so those before it can commit.
   */
  void undoIfHeld() {
    if (!inTransaction() || age.isUnder(STALL_AFTER)) {
      return;
    }
    KafkaBatch held = open.stream().filter(batch -> !batch.settled).findFirst().orElse(null);
    if (held != null && held.attempts.stream().allMatch(BatchSendAttempt::isAcknowledged)) {
      KafkaMessage refused = held.firstRefused();
      polled.suspect(held.partition, refused == null ? held.firstOffset : refused.offset());
      undo();
    }
  }

  private boolean isStuck() {
    if (open.isEmpty() || age.isUnder(STALL_AFTER)) {
      return false;
    }
    return (inTransaction() && age.isOver(MAX_AGE))
        || open.stream().anyMatch(this::waitsOnUnwritableTopic);
  }

  /** Without this, the producer would retry a write to a deleted topic for half a minute. */
  private boolean waitsOnUnwritableTopic(KafkaBatch batch) {
    return batch.attempts.stream()
        .filter(attempt -> !attempt.isAcknowledged() && attempt.age.isOver(STALL_AFTER))
        .flatMap(attempt -> attempt.topics().stream())
        .anyMatch(topic -> destinations.freshObstacle(topic, batch.partition.partition()) != null);
  }

  private void commit() {
    KafkaWriter writer = bulk.inTransaction() ? bulk : single;
    List<KafkaBatch> included = open.stream().filter(batch -> !batch.deferred).toList();
    if (!commits.addToTransaction(writer, included)) {
      undo();
      return;
    }
    try {
      writer.commit(commits.transactionContents(included));
    } catch (KafkaException e) {
      // The commit may have happened. The next source starts from the group's offsets either way.
      BrokerException unknown = KafkaErrors.of("commit", e);
      open.forEach(batch -> batch.outcome.completeExceptionally(unknown));
      fatalFailure = unknown;
      throw unknown;
    }
    List<KafkaBatch> committed = takeFinished();
    commits.transactionCommitted();
    age.start();
    sealed = false;
    open.forEach(batch -> batch.deferred = false);
    // Start the next writes first, so that they run while the ledger records these batches.
    try {
      deferredWrites.forEach(Runnable::run);
      deferredWrites.clear();
    } finally {
      completeAll(committed);
    }
  }

  /** Aborts all open batches, and rewinds the consumer so that it delivers them again. */
  private void undo() {
    List<KafkaBatch> undone = List.copyOf(open);
    BatchSendAttempt.FailedWrite cause = failureHandler.first();
    discard();
    failureHandler.avoidCause(cause);
    polled.rewind(undone);
  }

  /** Commits or undoes every open batch, before the partitions are reassigned. */
  void finish(boolean stillOwner) {
    if (stillOwner) {
      commitOrUndo(true);
    }
    if (open.isEmpty()) {
      polled.rewind(List.of());
    } else {
      undo();
    }
    if (stillOwner) {
      commits.commitWithoutTransaction();
    }
    commits.forget();
  }

  /** Closes the producers and aborts whatever is not committed. */
  void discard() {
    for (KafkaBatch batch : open) {
      batch.attempts.forEach(BatchSendAttempt::abandon);
      batch.outcome.complete(false);
    }
    open.clear();
    deferredWrites.clear();
    sealed = false;
    bytes = 0;
    unsettledBytes = 0;
    try {
      bulk.abort();
    } finally {
      single.abort();
    }
  }

  /** Waits for the oldest unacknowledged write, or pauses if there is none. */
  void await(Duration wait) {
    Optional<CompletableFuture<List<SendResult>>> oldest =
        open.stream()
            .flatMap(batch -> batch.attempts.stream())
            .map(attempt -> attempt.results)
            .filter(results -> !results.isDone())
            .findFirst();
    if (oldest.isEmpty()) {
      LockSupport.parkNanos(Math.min(wait.toNanos(), open.isEmpty() ? Long.MAX_VALUE : 200_000));
      return;
    }
    try {
      oldest.get().get(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      LOG.trace("A write is still unacknowledged", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  boolean hasUncommitted() {
    return !open.isEmpty() || commits.isPending();
  }

  private boolean inTransaction() {
    return bulk.inTransaction() || single.inTransaction();
  }

  private boolean isDue() {
    return commits.isDue(polled.isBehind());
  }
}
