package dev.turnout.brokers.inspection;

/**
 * Looks out for a retry that a queue's counts leave out. Counting cannot find one that keeps
 * failing, since a consumer takes it the moment that it is due.
 */
public interface RetryWatch extends AutoCloseable {
  /** For a queue that counts all its retries. */
  RetryWatch NONE = () -> false;

  /** Whether a message has come since the watch began. Fails if it may have missed one. */
  boolean hasSeenOne();

  /** Gives back the message that it has seen. */
  @Override
  default void close() {}
}
