package dev.turnout.brokers;

import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.deadletters.DepthRiseCounter;
import dev.turnout.brokers.inspection.ConsumerPosition;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * One route's access to its broker. Thread-safe, and usable again after any failure: it reconnects
 * when next called. Every method blocks for a bounded time and fails with {@link BrokerException}.
 */
public interface Broker extends AutoCloseable {
  /**
   * Inspects the route's queues without consuming or changing anything, except that a router may
   * finish a transaction of its own. The router calls it before each {@link #source}, and does not
   * consume while the source or the legacy queue has an error.
   */
  List<Finding> check();

  /** Creates one of the route's queues, modelled on the source if that exists. Idempotent. */
  void create(QueueRef queue);

  /** Starts consuming. Any queue of the route can be read, not only its source. */
  Source source(QueueRef queue);

  /**
   * Starts consuming a side's backlog, for reclaim: ready messages, delayed ones and expired
   * reservations. A send keeps the due time. Live reservations and dead letters are left alone.
   *
   * @throws BrokerException also when the consumers must be stopped first, saying so
   */
  default Source backlog(QueueRef queue) {
    return source(queue);
  }

  /** Opens a sink, which shares no connection, buffer or transaction with any source. */
  Sink sink(QueueRef queue);

  /**
   * Like {@link #sink}, for a live queue: messages go out whole, as originals and not as copies.
   */
  default Sink liveSink(QueueRef queue) {
    return sink(queue);
  }

  /** Measures a queue without taking a message. A missing queue fails; it never reads as empty. */
  QueueState probe(QueueRef queue);

  /**
   * Whether another client holds messages of a queue that this one is not consuming. Such messages
   * may come back after later ones, out of order. It fails like {@link #probe}.
   */
  default boolean isHeld(QueueRef queue) {
    return false;
  }

  /**
   * Watches a queue to which nothing more is sent. The result is polled several times a second, and
   * is true once the queue's consumers have finished everything. It fails like {@link #probe}.
   */
  default BooleanSupplier drained(QueueRef queue) {
    return () -> probe(queue).isEmpty();
  }

  /**
   * The position of a queue's consumers, on brokers that forget it while they are stopped;
   * otherwise null. Whatever the broker has forgotten is first restored from {@code saved}.
   *
   * @param saved an earlier result of this method, perhaps from another process
   */
  default @Nullable ConsumerPosition keepPosition(QueueRef queue, @Nullable String saved) {
    return null;
  }

  /** The place beside a queue where the latch (a recorded rollback) is kept. Does no I/O. */
  LatchSlot latch(QueueRef queue);

  /** Opens a dead-letter queue, to list its messages and replay them. */
  DeadLetterReader openDeadLetters(QueueRef dlq);

  /** Counts new dead letters. By default they are inferred from rises in the queue's depth. */
  default DeadLetterCounter deadLetterCounter(QueueRef dlq) {
    return new DepthRiseCounter(() -> probe(dlq));
  }

  /** Rebuilds a message from its stored {@link Message#body} and {@link Message#metadata}. */
  Message restore(byte[] body, byte[] metadata);

  @Override
  void close();
}
