package dev.turnout.rollout;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.QueueRef;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a route's latch that is kept beside the candidate's queue. The broker is the one
 * thing that all routers of that queue share. Calls fail as a broker's do.
 */
record BrokerCopy(QueueRef candidate, LatchSlot slot) {
  private static final int ROUTES_AT_FULL_PACE = 10;

  /** Null for a route without a candidate. */
  static @Nullable BrokerCopy of(RouteConfig route, Broker broker) {
    QueueRef candidate = route.topology().candidate();
    return candidate == null ? null : new BrokerCopy(candidate, broker.latch(candidate));
  }

  Mark read() {
    return Mark.parse(slot.read());
  }

  void write(Mark mark) {
    slot.write(mark.text());
  }

  /** Longer among many routes, so that a process makes no more calls than it would for ten. */
  Duration readEvery(Config config) {
    return slot.readEvery()
        .multipliedBy(Math.max(ROUTES_AT_FULL_PACE, config.routes().size()))
        .dividedBy(ROUTES_AT_FULL_PACE);
  }
}
