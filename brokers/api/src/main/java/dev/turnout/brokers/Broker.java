package dev.turnout.brokers;

import dev.turnout.brokers.deadletters.DeadLetterAccess;
import dev.turnout.brokers.inspection.QueueAdmin;
import dev.turnout.brokers.routing.Transport;

/**
 * One route's access to its broker, in three roles. Thread-safe, and usable again after any
 * failure: it reconnects when next called. Every method blocks for a bounded time and fails with
 * {@link BrokerException}.
 */
public interface Broker extends Transport, QueueAdmin, DeadLetterAccess, AutoCloseable {
  @Override
  void close();
}
