package dev.turnout.brokers.inspection;

import dev.turnout.brokers.QueueRef;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The role of a broker that checks, creates and measures queues, without moving messages. */
public interface QueueAdmin {
  /**
   * Inspects the route's queues without consuming or changing anything, except that a router may
   * finish a transaction of its own. The router calls it before it opens the source, and does not
   * consume while the source or the legacy queue has an error.
   */
  List<Finding> check();

  /** Creates one of the route's queues, modelled on the source if that exists. Idempotent. */
  void create(QueueRef queue);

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
   * The longest that the queue delays a retry which {@link #probe} cannot count. {@link #drained}
   * takes up to that much longer. It fails like {@link #probe}.
   */
  default Duration uncountedDelay(QueueRef queue) {
    return Duration.ZERO;
  }

  /**
   * Why a {@link #drained} queue may still hold retries, for longer than {@link #uncountedDelay};
   * null if it cannot. It fails like {@link #probe}.
   */
  default @Nullable String doubtAboutRetries(QueueRef queue) {
    return null;
  }

  /** A more thorough {@link #doubtAboutRetries}, for a queue that is about to be deleted. */
  default @Nullable String doubtAboutDeleting(QueueRef queue) {
    return doubtAboutRetries(queue);
  }

  /** Starts to watch for the retries of {@link #uncountedDelay}. It fails like {@link #probe}. */
  default RetryWatch watchRetries(QueueRef queue) {
    return RetryWatch.NONE;
  }

  /**
   * Restores what the broker has forgotten of a queue's consumers' position, and returns that
   * position. Empty on brokers that need no position, because they delete finished messages.
   *
   * @param saved an earlier result of this method, perhaps from another process
   */
  default Optional<ConsumerPosition> keepPosition(QueueRef queue, @Nullable String saved) {
    return Optional.empty();
  }

  /** The place beside a queue where the latch (a recorded rollback) is kept. Does no I/O. */
  LatchSlot latch(QueueRef queue);
}
