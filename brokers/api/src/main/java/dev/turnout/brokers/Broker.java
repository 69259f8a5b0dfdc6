package dev.turnout.brokers;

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
   * Inspects the route's queues without consuming anything. It changes nothing either, except that
   * a router may finish a transaction of its own. The router asks before each {@link #source}, and
   * does not consume while the source or the legacy queue has an error.
   */
  List<Finding> check();

  /** Creates a queue of the route, like the source where the source exists. Idempotent. */
  void create(QueueRef queue);

  /** Starts consuming. Any queue of the route can be read, not only its source. */
  Source source(QueueRef queue);

  /**
   * Starts taking a side's backlog away from its consumers: what is ready, what is not due yet, and
   * expired reservations. A send keeps the due time. Live reservations and dead letters stay.
   *
   * @throws BrokerException also when the consumers must be stopped first, saying so
   */
  default Source backlog(QueueRef queue) {
    return source(queue);
  }

  /** Opens a way to send that shares no connection, buffer or transaction with a source. */
  Sink sink(QueueRef queue);

  /**
   * Like {@link #sink}, for a live queue: messages go out whole, as originals and not as copies.
   */
  default Sink liveSink(QueueRef queue) {
    return sink(queue);
  }

  /** Looks at a queue without taking a message. A missing queue fails; it is never empty. */
  QueueState probe(QueueRef queue);

  /**
   * Whether some client holds messages of a queue that this one has not opened, and may give them
   * back behind later ones. It fails like {@link #probe}.
   */
  default boolean isHeld(QueueRef queue) {
    return false;
  }

  /**
   * Watches a queue to which nothing more is sent. Asked several times a second, it says true once
   * the queue's consumers have finished all of it. It fails like {@link #probe}.
   */
  default BooleanSupplier drained(QueueRef queue) {
    return () -> probe(queue).isEmpty();
  }

  /**
   * Where a queue's consumers stand, on brokers that forget this while the consumers are stopped;
   * otherwise null. Whatever the broker has forgotten is first put back from {@code saved}.
   *
   * @param saved an earlier answer, perhaps to another process
   */
  default @Nullable Position keepPosition(QueueRef queue, @Nullable String saved) {
    return null;
  }

  /** Where a rollback is kept beside a queue. Does no I/O. */
  LatchSlot latch(QueueRef queue);

  /** Opens a dead-letter queue, to look through it and send letters back. */
  Letterbox letterbox(QueueRef dlq);

  /** By default, arrivals are inferred from the queue's depth. */
  default DeadLetters deadLetters(QueueRef dlq) {
    return new DepthArrivals(() -> probe(dlq));
  }

  /** The inverse of {@link Message#body} and {@link Message#metadata}. */
  Message restore(byte[] body, byte[] metadata);

  @Override
  void close();
}
