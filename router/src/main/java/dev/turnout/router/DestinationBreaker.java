package dev.turnout.router;

import dev.failsafe.CircuitBreaker;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.LoggedRoute;
import dev.turnout.messages.Side;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One destination's circuit breaker. It counts rounds of sends, however many messages they had. */
public final class DestinationBreaker {
  private static final Logger LOG = LoggerFactory.getLogger(DestinationBreaker.class);
  private static final int FAILED_ROUNDS = 3;
  private static final Duration OPEN_FOR = Duration.ofSeconds(1);

  private final CircuitBreaker<Object> circuit;
  private volatile String lastFailure = "";

  DestinationBreaker(String route, Side side) {
    circuit =
        CircuitBreaker.builder()
            .withFailureThreshold(FAILED_ROUNDS)
            .withSuccessThreshold(1)
            .withDelay(OPEN_FOR)
            .onOpen(
                event -> {
                  if (event.getPreviousState() == CircuitBreaker.State.CLOSED) {
                    LOG.warn(
                        "Route {}: the {} side's breaker opened: {}",
                        new LoggedRoute(route),
                        side.label(),
                        lastFailure);
                  }
                })
            .onClose(
                event ->
                    LOG.info(
                        "Route {}: the {} side's breaker closed",
                        new LoggedRoute(route),
                        side.label()))
            .build();
  }

  /** How many messages may be sent now: all, one probe, or none. Call {@link #record} after. */
  public int admit(int wanted) {
    if (circuit.isClosed()) {
      return wanted;
    }
    return wanted > 0 && circuit.tryAcquirePermit() ? 1 : 0;
  }

  /** Records one round. An empty list means that it ended before the destination could answer. */
  public void record(List<SendResult> results) {
    String failure = null;
    for (SendResult result : results) {
      if (result instanceof SendResult.Confirmed || result instanceof SendResult.Unfit) {
        circuit.recordSuccess();
        return;
      }
      failure = result instanceof SendResult.Gone ? failure : SendResult.reasonOf(result);
    }
    if (failure != null) {
      lastFailure = failure;
      circuit.recordFailure();
    } else if (circuit.isHalfOpen()) {
      if (results.isEmpty()) {
        circuit.recordFailure();
      } else {
        // Another client took the probe, and likely the rest. Probing each would cost a second.
        circuit.recordSuccess();
      }
    }
  }

  String lastFailure() {
    return lastFailure;
  }

  public boolean isClosed() {
    return circuit.isClosed();
  }

  /** closed, open or half_open. */
  String state() {
    return circuit.getState().name().toLowerCase(Locale.ROOT);
  }
}
