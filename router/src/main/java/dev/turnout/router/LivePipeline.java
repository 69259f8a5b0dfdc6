package dev.turnout.router;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.routing.Source;
import dev.turnout.common.Backoff;
import dev.turnout.common.Causes;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.router.RouteStatus.State;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A route's live thread: it connects, routes batches, and reconnects after a failure. */
final class LivePipeline implements Runnable {
  private static final Logger LOG = LoggerFactory.getLogger(LivePipeline.class);
  private static final Duration IDLE_WAIT = Duration.ofMillis(200);

  private static final Duration FINISH_WITHIN = Duration.ofSeconds(10);
  private static final Duration OTHER_CLIENT_WAIT = Duration.ofSeconds(90);
  private static final long OTHER_CLIENT_POLL_NANOS = Duration.ofSeconds(1).toNanos();
  private static final long SILENCE_NANOS = Duration.ofSeconds(10).toNanos();
  private static final long STAND_BY_NANOS = Duration.ofMillis(50).toNanos();
  static final RouteStatus CONSUMING = new RouteStatus(State.CONSUMING, null);
  private static final RouteStatus UNANSWERED =
      new RouteStatus(State.HOLDING, "the broker has not answered for 10 seconds");

  private final Broker broker;
  private final InFlightBatch.Context route;
  private final Supplier<RouteDirective> directive;
  private final Backoff reconnect = new Backoff(Duration.ofMillis(50), Duration.ofSeconds(5), 0.5);

  private final CountDownLatch stop = new CountDownLatch(1);
  private final Stopwatch held = new Stopwatch();
  private volatile RouteStatus status = new RouteStatus(State.CONNECTING, null);
  private volatile long answeredUntil;
  private volatile @Nullable RouteDirective pausedFor;

  LivePipeline(Broker broker, InFlightBatch.Context route, Supplier<RouteDirective> directive) {
    this.broker = broker;
    this.route = route;
    this.directive = directive;
  }

  /** Whether the pipeline has paused for this directive, and all of its sends have arrived. */
  boolean isPausedFor(RouteDirective pause) {
    return pause.equals(pausedFor);
  }

  /** Detects a silent broker on the caller's thread, since the live thread may be stuck. */
  RouteStatus status() {
    RouteStatus reported = status;
    return reported.equals(CONSUMING) && isUnanswered() ? UNANSWERED : reported;
  }

  private boolean isUnanswered() {
    return System.nanoTime() - answeredUntil > SILENCE_NANOS;
  }

  /** Makes {@link #run} finish or return what is in flight, and end. */
  void stop() {
    stop.countDown();
  }

  @Override
  public void run() {
    try {
      long pauseNanos;
      do {
        RouteDirective now = directive.get();
        pausedFor = now.mode() == RouteDirective.Mode.ROUTE ? null : now;
        if (now.mode().consumes()) {
          // However this call ends, the broker delivers unsettled batches again.
          try {
            connectAndRoute();
          } catch (RuntimeException e) {
            lost(Causes.unwrap(e));
          }
          route.unrecorded().abandon();
          pauseNanos = reconnect.nextNanos();
          if (held.isUnder(OTHER_CLIENT_WAIT)) {
            pauseNanos = Math.min(pauseNanos, OTHER_CLIENT_POLL_NANOS);
          }
        } else {
          held.reset();
          report(statusOn(now));
          pauseNanos = STAND_BY_NANOS;
        }
      } while (!stop.await(pauseNanos, TimeUnit.NANOSECONDS));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    status = new RouteStatus(State.STOPPED, null);
  }

  private void connectAndRoute() {
    route.inspection().refresh();
    String obstacle = route.inspection().obstacle();
    if (obstacle != null) {
      // The inspection has logged it.
      status = new RouteStatus(State.BLOCKED, obstacle);
      return;
    }
    if (waitsForAnotherClient()) {
      report(
          new RouteStatus(
              State.CONNECTING,
              "to keep the order, it waits for another client to let go of the source"));
      return;
    }
    try (Source source = broker.source(route.topology().source())) {
      InFlightBatches batches = new InFlightBatches(source, route, directive);
      for (RouteDirective now = directive.get();
          stop.getCount() > 0 && now.mode().consumes();
          now = directive.get()) {
        if (now.mode() == RouteDirective.Mode.ROUTE) {
          pausedFor = null;
        }
        batches.runOnce(now, IDLE_WAIT);
        if (now.mode().pauses() && batches.isIdle(now)) {
          pausedFor = now;
        }
        answeredUntil = batches.answeredUntil();
        if (batches.problem() != null) {
          report(new RouteStatus(State.HOLDING, batches.problem()));
        } else {
          report(isUnanswered() ? UNANSWERED : statusOn(now));
        }
        if (batches.hasSettledAny()) {
          reconnect.reset();
        }
      }
      batches.finish(FINISH_WITHIN);
    }
  }

  /** Waits while another client, such as a frozen router, holds messages that must go first. */
  private boolean waitsForAnotherClient() {
    if (route.oneSendPerKey() && broker.isHeld(route.topology().source())) {
      held.runWhile(true);
      if (held.isUnder(OTHER_CLIENT_WAIT)) {
        return true;
      }
      LOG.warn(
          "Route {} goes ahead of what another client holds of its source",
          new LoggedRoute(route.topology().route()));
    }
    held.reset();
    return false;
  }

  private static RouteStatus statusOn(RouteDirective directive) {
    return switch (directive.mode()) {
      case ROUTE -> CONSUMING;
      case PAUSE, PAUSE_CANDIDATE ->
          requireNonNullElse(directive.waiting(), new RouteStatus(State.HANDING_OVER, null));
      case STAND_BY -> new RouteStatus(State.STANDING_BY, null);
      case WAIT -> requireNonNullElse(directive.waiting(), new RouteStatus(State.CONNECTING, null));
    };
  }

  private void lost(Throwable failure) {
    if (failure instanceof BrokerException known) {
      report(
          new RouteStatus(
              known.needsOperator() ? State.BLOCKED : State.CONNECTING, known.getMessage()));
      LOG.debug("The cause", known);
    } else {
      LOG.error(
          "Route {} failed and starts again", new LoggedRoute(route.topology().route()), failure);
      status = new RouteStatus(State.CONNECTING, "an internal error; see the log");
    }
  }

  private void report(RouteStatus next) {
    if (next.equals(status)) {
      return;
    }
    boolean changedState = next.state() != status.state();
    status = next;
    if (next.problem() == null) {
      LOG.info(
          "Route {} is {}",
          new LoggedRoute(route.topology().route()),
          next.state().label().replace('_', ' '));
    } else if (changedState || next.state() != State.HOLDING) {
      LOG.warn(
          "Route {} is {}: {}",
          new LoggedRoute(route.topology().route()),
          next.state().label(),
          next.problem());
    }
  }
}
