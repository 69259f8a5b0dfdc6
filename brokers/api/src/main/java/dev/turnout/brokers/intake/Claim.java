package dev.turnout.brokers.intake;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.messages.Message;
import org.jspecify.annotations.Nullable;

/** One message that a worker holds. Compared by identity. Any thread may read it. */
public interface Claim {
  /** As the router would read it from this queue. */
  Message message();

  /**
   * The attempt number, from 1. It rises by at least one with each {@link Settlement.Retry}, even
   * if another worker takes the message next, and with each redelivery that the broker counts.
   */
  int attempt();

  /** How many of those attempts a framework's worker made and ended, so that none was a crash. */
  default int frameworkAttempts() {
    return 0;
  }

  /**
   * The message's id in this queue, written as in {@link SendResult.Confirmed#destinationId} so
   * that outcomes can be joined to the ledger. Null on brokers that report none there.
   */
  default @Nullable String destinationId() {
    return null;
  }

  /**
   * An id that this message keeps through redeliveries and retries, and that no other message of
   * this queue ever has; null when the broker has none. It replaces a missing message id in the
   * processed-messages table, so a reused id would make the worker skip a job.
   */
  default @Nullable String permanentId() {
    return null;
  }

  /** What the broker keeps in order: Kafka's record key, or the group in an SQS FIFO queue. */
  default @Nullable String orderKey() {
    return null;
  }

  /**
   * True once the broker may give the message out again: the lease ran out, the connection broke or
   * the partition moved. It never turns false, and a redelivery is a new claim. The worker does not
   * start a lost claim, and forgets it without settling.
   */
  boolean isLost();

  /**
   * Called on the intake's thread before each attempt, which lasts until {@link #endAttempt} or the
   * settlement. On false the worker forgets the claim, as a lost one.
   */
  default boolean start() {
    return !isLost();
  }

  /** Called on the intake's thread when an attempt has ended and the worker keeps the claim. */
  default void endAttempt() {}

  /**
   * How many times in a row a worker has died while running this job, on brokers that record this
   * separately from {@link #attempt}.
   */
  default int crashes() {
    return 0;
  }

  /**
   * Called on the job's thread just before its handler. It may wait, for a bounded time, until the
   * broker has recorded the start, so that a crash can be counted. It never fails.
   */
  default void beforeHandler() {}

  /**
   * Called when the handler has ended without killing the process. Also called, on another thread,
   * when the worker is stopped while the handler runs. It never fails.
   */
  default void afterHandler() {}
}
