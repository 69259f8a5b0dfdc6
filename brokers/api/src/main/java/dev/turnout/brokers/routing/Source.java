package dev.turnout.brokers.routing;

import dev.turnout.brokers.BrokerException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Consumes one queue in batches. One thread calls it and its batches, and calls {@link #fetch} or
 * {@link #hold} at least once a second. After a {@link BrokerException} it may only be closed.
 *
 * <p>Several batches may be open at once. The source sets the bound, in messages and in bytes, by
 * returning null from {@code fetch} until earlier batches are settled.
 */
public interface Source extends AutoCloseable {
  /** The next messages, as soon as there are any; null when none came within the wait. */
  @Nullable Batch fetch(Duration wait);

  /**
   * Takes nothing more from the broker until the next {@code fetch}, and keeps the session and the
   * open batches' leases alive. Returns promptly.
   */
  void hold();

  /**
   * Stops consuming for good, ahead of {@link #close}. Later fetches give only what had already
   * arrived, so that it can be finished: returning it would cost a delivery attempt.
   */
  void stop();

  /** Completes the settlements asked for so far and gives all else back to the broker. */
  @Override
  void close();
}
