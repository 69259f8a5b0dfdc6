package dev.turnout.brokers.intake;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A worker's access to one queue: it claims messages, keeps them claimed, and settles each one. The
 * worker does the rest: ordering by key, timeouts, backoff and deciding when to give up.
 *
 * <p>One thread calls it, and calls {@link #take} or {@link #keepAlive} at least every 250 ms,
 * besides the time spent inside it. Every call blocks for a bounded time. After a {@link
 * BrokerException} it is called again, with backoff, and reconnects; claims that did not survive
 * are {@linkplain Claim#isLost lost}.
 */
public interface Intake extends AutoCloseable {
  /**
   * Connects, and checks that the queue and the dead-letter queue can be used. Called until it
   * succeeds, before anything else. {@link BrokerException#needsOperator} ends the worker.
   */
  void open();

  /**
   * Claims the next messages in the queue's order, as soon as there are any, and does what {@link
   * #keepAlive} does. Due retries and expired leases are delivered again, ahead of newer messages
   * where the broker allows. An intake that reads ahead keeps that to about {@link
   * WorkerSpec#concurrency} messages, or one fetch on Kafka.
   *
   * @param most at least 1, and never exceeded
   * @param wait only a few milliseconds while jobs run, so a polling intake must pace its own
   *     polls, and a long poll must carry on between calls
   */
  List<Claim> take(int most, Duration wait);

  /**
   * Describes the mark that shows this queue to be a route's shadow, so that an operator can remove
   * it; null if there is none. A live worker asks at its start, and before it runs each take's
   * claims.
   */
  @Nullable String shadowMark(List<Claim> taken);

  /**
   * Takes nothing, and keeps the session and every unsettled claim alive, for however long. Called
   * very often, so it does I/O only when a renewal is due.
   */
  void keepAlive();

  /**
   * Whether {@link Settlement.Retry} works here. True only where the message waits in this same
   * queue, in a place that {@link Broker#backlog} reads. Elsewhere the worker keeps the claim and
   * waits, as it does on every broker for a job with a key.
   */
  boolean supportsDelayedRetry();

  /** Whether a job can also be given back for later without using up an attempt. */
  default boolean supportsUnrunRetry() {
    return false;
  }

  /**
   * Settles claims, in any order and in as few round trips as the broker allows. It may return
   * before the broker has answered, provided that a failure only leads to a redelivery. Settling a
   * lost or settled claim does nothing, so after an exception the same list is given again.
   *
   * @return the settlements that cannot be done yet, such as a dead letter that is unconfirmed or
   *     refused. Their claims stay held, and the worker passes them again a little later
   */
  List<Settlement> settle(List<Settlement> settlements);

  /**
   * Completes the settlements made so far, and gives back every other claim and all that was read
   * ahead: ready at once, in order and at no cost in attempts, as far as the broker allows.
   */
  @Override
  void close();
}
