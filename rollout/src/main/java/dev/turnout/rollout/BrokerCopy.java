package dev.turnout.rollout;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.LatchSlot;
import dev.turnout.brokers.QueueRef;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a route's latch in the broker, beside the candidate's queue. Routers on different
 * stores still share the broker. Calls fail with {@code BrokerException}.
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

  /** The polling interval. It grows above ten routes, so that the total call rate stays level. */
  Duration readEvery(Config config) {
    return slot.readEvery()
        .multipliedBy(Math.max(ROUTES_AT_FULL_PACE, config.routes().size()))
        .dividedBy(ROUTES_AT_FULL_PACE);
  }
}
