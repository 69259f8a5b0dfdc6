package dev.turnout.rollout.control;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.common.Stopwatch;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.rollout.alerts.AlertSender;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.router.RouteDirective;
import dev.turnout.router.RouteStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a route from one step to the next, through a handover where it is ordered. */
public final class StepChanger implements RouteTask {
  private static final Logger LOG = LoggerFactory.getLogger(StepChanger.class);

  /** Extra wait before lowering locally, so that a new lease holder can end the handover first. */
  private static final Duration GRACE = Duration.ofSeconds(15);

  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

  private record Watched(QueueRef queue, RouteDirective pause, BooleanSupplier drained) {}

  /** All that the step depends on, outside a handover. */
  private record Basis(RouteConfig route, RolloutState state, Percent cap) {
    Basis(RouteController.View view) {
      this(view.route(), view.state(), view.cap());
    }
  }

  private final RouteController controller;
  private final StoreSession session;
  private final Broker broker;
  private final Reclaimer reclaimer;
  private final HistoryWriter history;
  private final AlertSender alerts;
  private final Counter breaks;
  private final Stopwatch lowering = new Stopwatch();
  private final Stopwatch sinceChecked = new Stopwatch();
  private final Stopwatch inherited = new Stopwatch();
  private final long startedNanos = System.nanoTime();
  private boolean startLogged;
  private boolean candidateUnusable;
  private @Nullable Watched watched;
  private @Nullable Basis settled;

  public StepChanger(
      RouteController controller,
      StoreSession session,
      Broker broker,
      Reclaimer reclaimer,
      HistoryWriter history,
      AlertSender alerts,
      MeterRegistry meters) {
    this.controller = controller;
    this.session = session;
    this.broker = broker;
    this.reclaimer = reclaimer;
    this.history = history;
    this.alerts = alerts;
    breaks =
        Counter.builder("turnout.order.breaks")
            .description("Lowerings of an ordered route that went ahead of the candidate's work")
            .tag("route", controller.name())
            .register(meters);
  }

  @Override
  public boolean isDue() {
    RouteDirective.Mode mode = controller.verticle().directive().mode();
    RouteController.View view = controller.view();
    return (!startLogged && mode != RouteDirective.Mode.WAIT)
        || mode == RouteDirective.Mode.PAUSE_CANDIDATE
        || lowering.isOver(Duration.ZERO)
        || controller.hasLatchToStore()
        || (controller.holdsLease()
            && (view.state().handover() != null || !new Basis(view).equals(settled)));
  }

  @Override
  public void run() {
    controller.updateRoute();
    RouteDirective directive = controller.verticle().directive();
    // The history entry has the effective share, which is unknown while the route waits.
    if (!startLogged && directive.mode() != RouteDirective.Mode.WAIT) {
      Split file = controller.verticle().route().split();
      history.add(
          controller,
          Duration.ofNanos(System.nanoTime() - startedNanos),
          "start",
          "a router started, with share %s and mirror %s in its file"
              .formatted(file.share(), file.mirror()));
      startLogged = true;
    }
    lowering.runWhile(directive.mode() == RouteDirective.Mode.PAUSE_CANDIDATE);
    Duration limit = Rules.handoverLimit(controller.verticle().route());
    if (lowering.isOver(session.isConnected() ? limit.plus(GRACE) : Duration.ZERO)) {
      lowerLocally(directive);
    }
    controller.storeLatch();
    if (controller.holdsLease()) {
      changeStep(controller.view(), directive);
    }
  }

  private void changeStep(RouteController.View view, RouteDirective directive) {
    RolloutState state = view.state();
    boolean raise = view.target().share().isAbove(state.share());
    if (((raise || view.keySidesUnknown()) && controller.waitsForBroker())
        || awaitsInherited(view, directive)) {
      return;
    }
    if (raise && state.share().isNone() && state.handover() == null && !isReadyToFeed(view)) {
      return;
    }
    boolean drained =
        state.pause() != null
            && view.replicas().allPausedFor(state.pause(), session.isStable())
            && isDrained(view.route(), raise ? Side.LEGACY : Side.CANDIDATE, directive);
    StateChange wanted =
        Rules.reconcile(view.route(), state, view.cap(), drained, controller.now());
    settled = wanted.state().equals(state) ? new Basis(view) : null;
    StateChange change = controller.apply(state, wanted);
    if (change.hasCause(StateChange.ORDER_BREAK)) {
      breaks.increment();
    }
    Latch latch = state.latch();
    if (latch != null
        && latch.cause().equals(Latch.ROLLBACK)
        && change.hasCause(StateChange.STEP)
        && !state.share().isNone()) {
      alerts.send(view.route(), Latch.ROLLBACK, latch.text(), latch.evidence());
    }
  }

  /** A reclaim can take only what lies beyond a known position, so a raise waits for that. */
  private boolean isReadyToFeed(RouteController.View view) {
    try {
      reclaimer.saveCandidatePosition();
      return true;
    } catch (BrokerException e) {
      // Before its first step an ordered route routes nothing, and it has already had its wait.
      return view.keySidesUnknown() || isLasting(view.route(), e);
    }
  }

  /** Whether the candidate's queue is missing or unusable, as opposed to out of reach for now. */
  private boolean isLasting(RouteConfig route, BrokerException failure) {
    if (!failure.needsOperator() && sinceChecked.lap(CHECK_EVERY)) {
      LOG.warn("Route {} waits for the candidate's queue: {}", route.name(), failure.getMessage());
      QueueRef candidate = route.topology().candidate();
      try {
        candidateUnusable =
            broker.check().stream()
                .anyMatch(found -> found.isError() && found.queue().equals(candidate));
      } catch (BrokerException e) {
        candidateUnusable = false;
      }
    }
    return failure.needsOperator() || candidateUnusable;
  }

  /** Holds a store's first step until the candidate has finished what an earlier store gave it. */
  private boolean awaitsInherited(RouteController.View view, RouteDirective directive) {
    RouteConfig route = view.route();
    inherited.runWhile(view.keySidesUnknown());
    try {
      if (!view.keySidesUnknown() || readsDrained(route, Side.CANDIDATE, directive)) {
        return false;
      }
    } catch (BrokerException e) {
      if (isLasting(route, e)) {
        return false;
      }
    }
    if (inherited.isUnder(Rules.handoverLimit(route))) {
      controller.explainWait(
          new RouteStatus(
              RouteStatus.State.CONNECTING,
              "to keep the order, a new store or name waits until the candidate's queue is drained"));
      return true;
    }
    breaks.increment();
    history.add(controller, StateChange.ORDER_BREAK, Rules.breakText(route, Percent.NONE));
    return false;
  }

  private void lowerLocally(RouteDirective directive) {
    RouteConfig route = controller.verticle().route();
    Percent share = directive.split().share();
    if (controller.verticle().isPausedFor(directive)
        && isDrained(route, Side.CANDIDATE, directive)) {
      controller.lowerLocally(share);
    } else if (lowering.isOver(Rules.handoverLimit(route))) {
      controller.lowerLocally(share);
      breaks.increment();
      history.add(controller, StateChange.ORDER_BREAK, Rules.breakText(route, share));
    }
  }

  private boolean isDrained(RouteConfig route, Side side, RouteDirective pause) {
    try {
      return readsDrained(route, side, pause);
    } catch (BrokerException e) {
      LOG.debug("Route {}: the handover cannot see the {} queue", route.name(), side.label(), e);
      return false;
    }
  }

  private boolean readsDrained(RouteConfig route, Side side, RouteDirective pause) {
    QueueRef queue = route.topology().queue(side);
    if (queue == null) {
      return true;
    }
    if (watched == null || !watched.queue().equals(queue) || !watched.pause().equals(pause)) {
      watched = new Watched(queue, pause, broker.drained(queue));
    }
    // A reclaim that is winding down may still add to legacy's queue.
    return !(side == Side.LEGACY && reclaimer.isBusy()) && watched.drained().getAsBoolean();
  }
}
