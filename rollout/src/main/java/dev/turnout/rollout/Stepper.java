package dev.turnout.rollout;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.config.Percent;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.Split;
import dev.turnout.messages.Side;
import dev.turnout.router.Course;
import dev.turnout.router.RouteStatus;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Moves a route from one step to the next, through a handover where it is ordered. */
final class Stepper implements Duty {
  private static final Logger LOG = LoggerFactory.getLogger(Stepper.class);

  /** Extra wait before lowering locally, so that a new lease holder can end the handover first. */
  private static final Duration GRACE = Duration.ofSeconds(15);

  private static final Duration CHECK_EVERY = Duration.ofSeconds(5);

  private record Watched(QueueRef queue, Course pause, BooleanSupplier drained) {}

  /** All that the step depends on, outside a handover. */
  private record Basis(RouteConfig route, State state, Percent cap) {
    Basis(Pilot.View view) {
      this(view.route(), view.state(), view.cap());
    }
  }

  private final Pilot pilot;
  private final Contact contact;
  private final Broker broker;
  private final Recovery recovery;
  private final Journal journal;
  private final Alerts alerts;
  private final Counter breaks;
  private final Stopwatch lowering = new Stopwatch();
  private final Stopwatch sinceChecked = new Stopwatch();
  private final Stopwatch inherited = new Stopwatch();
  private final long startedNanos = System.nanoTime();
  private boolean startTold;
  private boolean candidateUnusable;
  private @Nullable Watched watched;
  private @Nullable Basis settled;

  Stepper(
      Pilot pilot,
      Contact contact,
      Broker broker,
      Recovery recovery,
      Journal journal,
      Alerts alerts,
      MeterRegistry meters) {
    this.pilot = pilot;
    this.contact = contact;
    this.broker = broker;
    this.recovery = recovery;
    this.journal = journal;
    this.alerts = alerts;
    breaks =
        Counter.builder("turnout.order.breaks")
            .description("Lowerings of an ordered route that went ahead of the candidate's work")
            .tag("route", pilot.name())
            .register(meters);
  }

  @Override
  public boolean isDue() {
    Course.Mode mode = pilot.verticle().course().mode();
    Pilot.View view = pilot.view();
    return (!startTold && mode != Course.Mode.WAIT)
        || mode == Course.Mode.PAUSE_CANDIDATE
        || lowering.isOver(Duration.ZERO)
        || pilot.hasLatchToStore()
        || (pilot.leads() && (view.state().handover() != null || !new Basis(view).equals(settled)));
  }

  @Override
  public void run() {
    pilot.steer();
    Course course = pilot.verticle().course();
    // The history entry has the effective share, which is unknown while the route waits.
    if (!startTold && course.mode() != Course.Mode.WAIT) {
      Split file = pilot.verticle().route().split();
      journal.add(
          pilot,
          Duration.ofNanos(System.nanoTime() - startedNanos),
          "start",
          "a router started, with share %s and mirror %s in its file"
              .formatted(file.share(), file.mirror()));
      startTold = true;
    }
    lowering.runWhile(course.mode() == Course.Mode.PAUSE_CANDIDATE);
    Duration limit = Rules.handoverLimit(pilot.verticle().route());
    if (lowering.isOver(contact.isInTouch() ? limit.plus(GRACE) : Duration.ZERO)) {
      lowerAlone(course);
    }
    pilot.storeLatch();
    if (pilot.leads()) {
      lead(pilot.view(), course);
    }
  }

  private void lead(Pilot.View view, Course course) {
    State state = view.state();
    boolean raise = view.target().share().isAbove(state.share());
    if (((raise || view.knowsNoKeys()) && pilot.waitsForBroker())
        || awaitsInherited(view, course)) {
      return;
    }
    if (raise && state.share().isNone() && state.handover() == null && !isReadyToFeed(view)) {
      return;
    }
    boolean drained =
        state.pause() != null
            && view.replicas().allPausedFor(state.pause(), contact.isSettled())
            && isDrained(view.route(), raise ? Side.LEGACY : Side.CANDIDATE, course);
    Move wanted = Rules.settle(view.route(), state, view.cap(), drained, pilot.now());
    settled = wanted.state().equals(state) ? new Basis(view) : null;
    Move move = pilot.apply(state, wanted);
    if (move.says(Move.ORDER_BREAK)) {
      breaks.increment();
    }
    Latch latch = state.latch();
    if (latch != null
        && latch.cause().equals(Latch.ROLLBACK)
        && move.says(Move.STEP)
        && !state.share().isNone()) {
      alerts.send(view.route(), Latch.ROLLBACK, latch.text(), latch.evidence());
    }
  }

  /** A reclaim can take only what lies beyond a known position, so a raise waits for that. */
  private boolean isReadyToFeed(Pilot.View view) {
    try {
      recovery.saveCandidatePosition();
      return true;
    } catch (BrokerException e) {
      // Before its first step an ordered route routes nothing, and it has already had its wait.
      return view.knowsNoKeys() || isLasting(view.route(), e);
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
  private boolean awaitsInherited(Pilot.View view, Course course) {
    RouteConfig route = view.route();
    inherited.runWhile(view.knowsNoKeys());
    try {
      if (!view.knowsNoKeys() || readsDrained(route, Side.CANDIDATE, course)) {
        return false;
      }
    } catch (BrokerException e) {
      if (isLasting(route, e)) {
        return false;
      }
    }
    if (inherited.isUnder(Rules.handoverLimit(route))) {
      pilot.explainWait(
          new RouteStatus(
              RouteStatus.State.CONNECTING,
              "to keep the order, a new store or name waits until the candidate's queue is drained"));
      return true;
    }
    breaks.increment();
    journal.add(pilot, Move.ORDER_BREAK, Rules.breakText(route, Percent.NONE));
    return false;
  }

  private void lowerAlone(Course course) {
    RouteConfig route = pilot.verticle().route();
    Percent share = course.split().share();
    if (pilot.verticle().restsOn(course) && isDrained(route, Side.CANDIDATE, course)) {
      pilot.lowerAlone(share);
    } else if (lowering.isOver(Rules.handoverLimit(route))) {
      pilot.lowerAlone(share);
      breaks.increment();
      journal.add(pilot, Move.ORDER_BREAK, Rules.breakText(route, share));
    }
  }

  private boolean isDrained(RouteConfig route, Side side, Course pause) {
    try {
      return readsDrained(route, side, pause);
    } catch (BrokerException e) {
      LOG.debug("Route {}: the handover cannot see the {} queue", route.name(), side.label(), e);
      return false;
    }
  }

  private boolean readsDrained(RouteConfig route, Side side, Course pause) {
    QueueRef queue = route.topology().queue(side);
    if (queue == null) {
      return true;
    }
    if (watched == null || !watched.queue().equals(queue) || !watched.pause().equals(pause)) {
      watched = new Watched(queue, pause, broker.drained(queue));
    }
    // A reclaim that is winding down may still add to legacy's queue.
    return !(side == Side.LEGACY && recovery.isBusy()) && watched.drained().getAsBoolean();
  }
}
