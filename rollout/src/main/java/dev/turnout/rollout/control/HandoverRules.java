package dev.turnout.rollout.control;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.state.Rules;
import dev.turnout.rollout.state.StateChange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Decides, as pure functions, what {@link StepChanger} waits for before a share changes. The
 * handover that all routers follow through the store is in {@link Rules#reconcile}.
 */
final class HandoverRules {
  /** Extra wait before lowering locally, so that a new lease holder can end the handover first. */
  private static final Duration GRACE = Duration.ofSeconds(15);

  /** The broker's answer to a question about the candidate's queue. */
  enum Answer {
    YES,
    NO,
    /** The call failed, and a later one may work. */
    UNREACHABLE,
    /** The queue is missing or unusable, so waiting will not help. */
    UNUSABLE;

    /** {@code findings} are from the broker's last check of the route's queues. */
    static Answer ofFailure(RouteConfig route, BrokerException failure, List<Finding> findings) {
      QueueRef candidate = route.topology().candidate();
      boolean faulty =
          findings.stream().anyMatch(found -> found.isError() && found.queue().equals(candidate));
      return failure.needsOperator() || faulty ? UNUSABLE : UNREACHABLE;
    }
  }

  enum Decision {
    WAIT,
    GO,
    /** Go on although the candidate has not finished, and report that. */
    BREAK_ORDER
  }

  private HandoverRules() {}

  /**
   * How long a handover may take. A side is not drained before its retries are due, so their delay
   * is added, unless that would stop the route for too long.
   */
  static Duration limit(RouteConfig route, Duration retryDelay) {
    boolean waits = route.broker().capabilities().waitsOut(retryDelay);
    return Rules.handoverLimit(route).plus(waits ? retryDelay : Duration.ZERO);
  }

  /** Holds a store's first step until the candidate has finished what an earlier store gave it. */
  static Decision firstStep(Duration limit, Timer waiting, Answer drained, Instant now) {
    return untilDrained(limit, waiting, drained == Answer.YES || drained == Answer.UNUSABLE, now);
  }

  /** A reclaim can take only what lies beyond a known position, so a raise from 0 saves that. */
  static boolean needsPosition(RouteController.View view) {
    return view.isRaising() && view.state().share().isNone() && view.state().handover() == null;
  }

  /** Whether a raise that {@link #needsPosition} may begin. */
  static boolean mayRaise(RouteController.View view, Answer saved) {
    // Before its first step an ordered route routes nothing, and it has already had its wait.
    return saved == Answer.YES || saved == Answer.UNUSABLE || view.keySidesUnknown();
  }

  /** Whether the change ends a handover whose side has not finished. */
  static boolean givesUp(StateChange change) {
    return change.hasCause(StateChange.ORDER_BREAK) || change.hasCause(StateChange.PENDING_RAISE);
  }

  /** Whether it does so too soon: retries may yet be due, or the store's clock has jumped. */
  static boolean givesUpEarly(Duration limit, StateChange change, Timer waiting, Instant now) {
    return givesUp(change) && !waiting.isOver(limit, now);
  }

  /** Whether a router stops waiting for the lease holder to store a lower share. */
  static boolean lowersAlone(Duration limit, Timer lowering, boolean hasStore, Instant now) {
    return lowering.isOver(hasStore ? limit.plus(GRACE) : Duration.ZERO, now);
  }

  /** Waits for the candidate to finish its queue, but no longer than a handover may take. */
  static Decision untilDrained(Duration limit, Timer waiting, boolean drained, Instant now) {
    if (drained) {
      return Decision.GO;
    }
    return waiting.isOver(limit, now) ? Decision.BREAK_ORDER : Decision.WAIT;
  }
}
