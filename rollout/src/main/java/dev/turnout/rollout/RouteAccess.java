package dev.turnout.rollout;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.messages.Side;
import java.util.Set;

/** Access to a route's broker and dead letters. Calls fail with {@code BrokerException}. */
public interface RouteAccess {
  Broker broker();

  /** The sides that have a dead-letter queue or a failure table. */
  Set<Side> deadLetterSides();

  DeadLetterReader letterbox(Side side);

  default long deadLetterDepth(Side side) {
    try (DeadLetterReader box = letterbox(side)) {
      return box.size();
    }
  }
}
