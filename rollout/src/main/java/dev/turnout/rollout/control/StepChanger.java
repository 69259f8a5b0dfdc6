package dev.turnout.rollout.control;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.common.LoggedRoute;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.rollout.LocalDeliveries;
import dev.turnout.rollout.control.HandoverRules.Answer;
import dev.turnout.rollout.control.HandoverRules.Decision;
import dev.turnout.rollout.state.Latch;
import dev.turnout.rollout.state.RolloutState;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import dev.turnout.router.RouteDirective;
import dev.turnout.router.RouteStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a route from one step to the next, through a handover where it is ordered. */
public final class StepChanger {
  private static final Logger LOG = LoggerFactory.getLogger(StepChanger.class);

  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

  private record Watched(QueueRef queue, RouteDirective pause, BooleanSupplier drained) {}

  /** All that the step depends on, outside a handover. */
  private record Basis(RouteConfig route, RolloutState state, Percent cap) {
    Basis(RouteController.View view) {
      this(view.route(), view.state(), view.cap());
    }
  }

  private final RouteContext context;
  private final RouteController controller;
  private final Reclaimer reclaimer;
  private final LocalDeliveries deliveries;
  private final Counter breaks;
  private final Map<Side, Duration> retryDelays = new EnumMap<>(Side.class);
  private final Stopwatch sinceChecked = new Stopwatch();
  private final long startedNanos = System.nanoTime();
  private boolean startLogged;
  private Timer lowering = Timer.STOPPED;
  private Timer beforeFirstStep = Timer.STOPPED;
  private Timer handingOver = Timer.STOPPED;
  private @Nullable Instant timedPause;
  private List<Finding> findings = List.of();
  private @Nullable Watched watched;
  private @Nullable Basis settled;

  /** Why the last reading of a side failed. */
  private @Nullable String unreadable;

  public StepChanger(
      RouteContext context, Reclaimer reclaimer, LocalDeliveries deliveries, MeterRegistry meters) {
    this.context = context;
    this.reclaimer = reclaimer;
    this.deliveries = deliveries;
    controller = context.controller();
    breaks =
        Counter.builder("turnout.order.breaks")
            .description("Lowerings of an ordered route that went ahead of the candidate's work")
            .tag("route", controller.name())
            .register(meters);
  }

  public boolean isDue() {
    RouteDirective.Mode mode = controller.verticle().directive().mode();
    RouteController.View view = controller.view();
    return (!startLogged && mode != RouteDirective.Mode.WAIT)
        || mode == RouteDirective.Mode.PAUSE_CANDIDATE
        || lowering.isRunning()
        || controller.hasLatchToStore()
        || (controller.holdsLease()
            && (view.state().handover() != null || !new Basis(view).equals(settled)));
  }

  public void run() {
    controller.updateRoute();
    RouteDirective directive = controller.verticle().directive();
    // The history entry has the effective share, which is unknown while the route waits.
    if (!startLogged && directive.mode() != RouteDirective.Mode.WAIT) {
      Split file = context.route().split();
      String text =
          "a router started, with share %s and mirror %s in its file"
              .formatted(file.share(), file.mirror());
      Duration ago = Duration.ofNanos(System.nanoTime() - startedNanos);
      context.history().add(controller, ago, "start", text);
      startLogged = true;
    }
    Instant now = Timer.now();
    boolean hasStore = context.session().isConnected();
    lowering = lowering.runWhile(directive.mode() == RouteDirective.Mode.PAUSE_CANDIDATE, now);
    if (HandoverRules.lowersAlone(limit(Side.CANDIDATE), lowering, hasStore, now)) {
      lowerLocally(context.route(), directive);
    }
    controller.storeLatch();
    if (controller.holdsLease()) {
      changeStep(controller.view(), directive);
    }
  }

  private void changeStep(RouteController.View view, RouteDirective directive) {
    RolloutState state = view.state();
    if (((view.isRaising() || view.keySidesUnknown()) && controller.waitsForBroker())
        || awaitsFirstStep(view, directive)
        || (HandoverRules.needsPosition(view) && !HandoverRules.mayRaise(view, savePosition()))) {
      return;
    }
    Side losing = view.isRaising() ? Side.LEGACY : Side.CANDIDATE;
    boolean drained =
        state.pause() != null
            && view.replicas().allPausedFor(state.pause(), context.session().isStable())
            && isDrained(view.route(), losing, directive);
    StateChange wanted =
        Rules.reconcile(view.route(), state, view.cap(), drained, controller.now());
    if (givesUpEarly(view, losing, wanted)) {
      // The pause goes on as if it had just begun, so that a new target is still stored.
      wanted =
          Rules.reconcile(view.route(), state, view.cap(), false, requireNonNull(state.pause()));
    }
    if (view.isRaising() && state.pause() == null && wanted.state().pause() != null) {
      wanted = unlessInVain(view.route(), wanted);
    }
    settled = wanted.state().equals(state) ? new Basis(view) : null;
    StateChange change = controller.apply(state, wanted);
    if (change.hasCause(StateChange.ORDER_BREAK)) {
      breaks.increment();
    }
    if (HandoverRules.givesUp(change)) {
      explainTimeout(losing);
    }
    Latch latch = state.latch();
    if (latch != null
        && latch.cause().equals(Latch.ROLLBACK)
        && change.hasCause(StateChange.STEP)
        && !state.share().isNone()) {
      context.alerts().send(view.route(), Latch.ROLLBACK, latch.text(), latch.evidence());
    }
  }

  /** Spares the route a pause for a raise if legacy could never count as drained. */
  private StateChange unlessInVain(RouteConfig route, StateChange pause) {
    try {
      String doubt = context.broker().doubtAboutRetries(route.topology().legacy());
      return doubt == null ? pause : Rules.postponeRaise(pause.state(), doubt, controller.now());
    } catch (BrokerException e) {
      // The handover asks again, and reports the failure if it lasts.
      return pause;
    }
  }

  private boolean givesUpEarly(RouteController.View view, Side losing, StateChange wanted) {
    Instant pause = view.state().pause();
    Timer running = Objects.equals(pause, timedPause) ? handingOver : Timer.STOPPED;
    timedPause = pause;
    handingOver = running.runWhile(pause != null, Timer.now());
    return HandoverRules.givesUpEarly(limit(losing), wanted, handingOver, Timer.now());
  }

  private Duration limit(Side side) {
    return HandoverRules.limit(context.route(), retryDelays.getOrDefault(side, Duration.ZERO));
  }

  /** Records why a side did not count as drained, where that is not its consumers' doing. */
  private void explainTimeout(Side side) {
    Duration delay = retryDelays.getOrDefault(side, Duration.ZERO);
    if (unreadable != null) {
      context.record(
          StateChange.PENDING_RAISE,
          "the %s queue could not be measured: %s".formatted(side.label(), unreadable));
    } else if (!context.route().broker().capabilities().waitsOut(delay)) {
      context.record(
          StateChange.PENDING_RAISE,
          "the %s queue delays retries for up to %s, which is too long to pause for; shorten the delay, or set drained_after to at least that"
              .formatted(side.label(), ReportText.duration(delay)));
    }
  }

  private boolean awaitsFirstStep(RouteController.View view, RouteDirective directive) {
    beforeFirstStep = beforeFirstStep.runWhile(view.keySidesUnknown(), Timer.now());
    if (!view.keySidesUnknown()) {
      return false;
    }
    Answer drained;
    try {
      drained = readsDrained(view.route(), Side.CANDIDATE, directive) ? Answer.YES : Answer.NO;
    } catch (BrokerException e) {
      drained = diagnose(e);
    }
    Decision decision =
        HandoverRules.firstStep(limit(Side.CANDIDATE), beforeFirstStep, drained, Timer.now());
    if (decision == Decision.WAIT) {
      controller.explainWait(
          new RouteStatus(
              RouteStatus.State.CONNECTING,
              "to keep the order, a new store or name waits until the candidate's queue is drained"));
    } else if (decision == Decision.BREAK_ORDER) {
      reportBreak(Percent.NONE);
    }
    return decision == Decision.WAIT;
  }

  private Answer savePosition() {
    try {
      reclaimer.saveCandidatePosition();
      return Answer.YES;
    } catch (BrokerException e) {
      return diagnose(e);
    }
  }

  /** Checks the queues now and then, since a failed call may not say that its queue is missing. */
  private Answer diagnose(BrokerException failure) {
    if (!failure.needsOperator() && sinceChecked.lap(CHECK_EVERY)) {
      LOG.warn(
          "Route {} waits for the candidate's queue: {}",
          new LoggedRoute(controller.name()),
          failure.getMessage());
      try {
        findings = context.broker().check();
      } catch (BrokerException e) {
        findings = List.of();
      }
    }
    return Answer.ofFailure(context.route(), failure, findings);
  }

  private void lowerLocally(RouteConfig route, RouteDirective directive) {
    boolean drained =
        controller.verticle().isPausedFor(directive) && isDrained(route, Side.CANDIDATE, directive);
    Decision decision =
        HandoverRules.untilDrained(limit(Side.CANDIDATE), lowering, drained, Timer.now());
    if (decision != Decision.WAIT) {
      controller.lowerLocally(directive.split().share());
    }
    if (decision == Decision.BREAK_ORDER) {
      reportBreak(directive.split().share());
    }
  }

  private void reportBreak(Percent share) {
    breaks.increment();
    context.record(StateChange.ORDER_BREAK, Rules.breakText(context.route(), share));
  }

  private boolean isDrained(RouteConfig route, Side side, RouteDirective pause) {
    try {
      unreadable = null;
      if (!readsDrained(route, side, pause)) {
        return false;
      }
      QueueRef queue = route.topology().queue(side);
      unreadable = queue == null ? null : context.broker().doubtAboutRetries(queue);
      return unreadable == null;
    } catch (BrokerException e) {
      unreadable = e.getMessage();
      LOG.debug(
          "Route {}: the handover cannot see the {} queue",
          new LoggedRoute(route.name()),
          side.label(),
          e);
      return false;
    }
  }

  private boolean readsDrained(RouteConfig route, Side side, RouteDirective pause) {
    QueueRef queue = route.topology().queue(side);
    if (queue == null) {
      return true;
    }
    if (deliveries.holdsJobs(route.name(), side)) {
      watched = null;
      return false;
    }
    if (watched == null || !watched.queue().equals(queue) || !watched.pause().equals(pause)) {
      retryDelays.put(side, context.broker().uncountedDelay(queue));
      watched = new Watched(queue, pause, context.broker().drained(queue));
    }
    // A reclaim that is winding down may still add to legacy's queue.
    return !(side == Side.LEGACY && reclaimer.isBusy()) && watched.drained().getAsBoolean();
  }
}
