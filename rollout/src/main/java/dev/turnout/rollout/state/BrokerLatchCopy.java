package dev.turnout.rollout.state;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The copy of a route's latch in the broker, beside the candidate's queue. Routers on different
 * stores still share the broker. Calls fail with {@code BrokerException}.
 */
public record BrokerLatchCopy(QueueRef candidate, LatchSlot slot) {
  private static final int ROUTES_AT_FULL_PACE = 10;

  /** Null for a route without a candidate. */
  public static @Nullable BrokerLatchCopy of(RouteConfig route, Broker broker) {
    QueueRef candidate = route.topology().candidate();
    return candidate == null ? null : new BrokerLatchCopy(candidate, broker.latch(candidate));
  }

  public LatchMark read() {
    return LatchMark.parse(slot.read());
  }

  public void write(LatchMark mark) {
    slot.write(mark.text());
  }

  /** The polling interval. It grows above ten routes, so that the total call rate stays level. */
  public Duration readEvery(Config config) {
    return slot.readEvery()
        .multipliedBy(Math.max(ROUTES_AT_FULL_PACE, config.routes().size()))
        .dividedBy(ROUTES_AT_FULL_PACE);
  }
}
