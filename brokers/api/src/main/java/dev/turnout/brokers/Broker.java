package dev.turnout.brokers;

import dev.turnout.brokers.deadletters.DeadLetterAccess;
import dev.turnout.brokers.inspection.QueueAdmin;
import dev.turnout.brokers.routing.Transport;
import org.jspecify.annotations.Nullable;

/**
 * One route's access to its broker, in three roles. Thread-safe, and usable again after any
 * failure: it reconnects when next called. Every method blocks for a bounded time and fails with
 * {@link BrokerException}.
 */
public interface Broker extends Transport, QueueAdmin, DeadLetterAccess, AutoCloseable {
  /**
   * Why the sides may be losing jobs in a way that leaves no evidence; null if nothing shows that.
   * It holds a plan at its step. It never blocks, and {@link #check} reports it too.
   */
  default @Nullable String riskOfLoss() {
    return null;
  }

  @Override
  void close();
}
