package dev.turnout.rollout.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.commands.Status;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves the candidate's backlog to legacy. It repeats for as long as the share is 0, since a job
 * can return to the candidate's queue at any time.
 */
public final class Reclaimer implements RouteTask {
  private static final Duration SOON = Duration.ofMillis(500);
  private static final Duration NOW_AND_THEN = Duration.ofSeconds(5);

  /** A consumer that has held nothing for this long, with work waiting, is not running. */
  private static final Duration UNATTENDED = Duration.ofSeconds(3);

  /** The same, on brokers that show no running jobs: the depth has not changed for this long. */
  private static final Duration UNMOVED = Duration.ofSeconds(10);

  /** After this long with nothing to move, the queue is checked less often. */
  private static final Duration QUIET = Duration.ofMinutes(1);

  /**
   * @param reclaimed how many messages this process had reclaimed at the time
   */
  private record Snapshot(Status.Reclaim progress, long reclaimed) {}

  private final RouteController controller;
  private final Broker broker;
  private final SavedPosition legacyPosition;
  private final SavedPosition candidatePosition;
  private final HistoryWriter history;
  private final Stopwatch sincePass = new Stopwatch();
  private final Stopwatch sinceMoved = new Stopwatch();
  private final Stopwatch sinceKept = new Stopwatch();
  private final Stopwatch sinceLogged = new Stopwatch();
  private final Stopwatch unattended = new Stopwatch();
  private final Stopwatch unmoved = new Stopwatch();
  private @Nullable QueueState seen;
  private volatile @Nullable Snapshot snapshot;
  private boolean abandoned;
  private volatile boolean busy;
  private volatile boolean stopping;
  private boolean begun;
  private boolean kept;
  private long beforeDrop;
  private long logged;

  public Reclaimer(
      RouteController controller,
      StoreSession session,
      Broker broker,
      Store store,
      HistoryWriter history) {
    this.controller = controller;
    this.broker = broker;
    legacyPosition = new SavedPosition(controller.name(), "position", session, broker, store);
    candidatePosition =
        new SavedPosition(controller.name(), "candidate position", session, broker, store);
    this.history = history;
  }

  /**
   * Notes where the candidate stands, so that all it is given from now on is known to be unread.
   */
  void saveCandidatePosition() {
    candidatePosition.keep(requireNonNull(controller.verticle().route().topology().candidate()));
  }

  boolean isBusy() {
    return busy;
  }

  public void stop() {
    stopping = true;
  }

  @Override
  public boolean isDue() {
    if (controller.verticle().route().topology().candidate() == null) {
      return false;
    }
    return isWanted()
        ? !begun || !sincePass.isUnder(sinceMoved.isUnder(QUIET) ? SOON : NOW_AND_THEN)
        : begun || isPositionDue();
  }

  private boolean isPositionDue() {
    return controller.holdsLease()
        && controller.view().state().reclaimOwed()
        && !sinceKept.isUnder(QUIET);
  }

  @Override
  public void run() {
    QueueRef candidate = requireNonNull(controller.verticle().route().topology().candidate());
    if (isWanted()) {
      pass(candidate);
      return;
    }
    logMoved(null);
    begun = false;
    snapshot = null;
    if (isPositionDue()) {
      sinceKept.start();
      try {
        keepLegacyPosition();
      } finally {
        candidatePosition.keep(candidate);
      }
    }
  }

  private boolean isWanted() {
    RouteController.View view = controller.view();
    return !stopping
        && view.state().owesReclaimOf(requireNonNull(view.route().topology().candidate()))
        && view.target().share().isNone()
        && controller.mayReclaim();
  }

  private void pass(QueueRef candidate) {
    RouteVerticle verticle = controller.verticle();
    if (!begun) {
      kept = false;
      begun = true;
      abandoned = false;
      unattended.runWhile(false);
      seen = null;
      beforeDrop = verticle.reclaimed();
      sinceMoved.start();
    }
    long before = verticle.reclaimed();
    QueueState left = null;
    String problem = null;
    busy = true;
    try {
      if (!kept || !sinceKept.isUnder(QUIET)) {
        keepLegacyPosition();
        sinceKept.start();
        kept = true;
      }
      left = broker.probe(candidate);
      // Call this after the probe, to restore offsets that expired just before it.
      String doubt = candidatePosition.keep(candidate);
      if (doubt != null && !left.isEmpty()) {
        problem = doubt;
        left = null;
      } else if (wouldOvertake(left)) {
        problem =
            "to keep the order, the candidate's consumers are given time to finish. Stopping them would recover "
                + ReportText.number(left.total())
                + " now";
      } else if (!left.isEmpty()) {
        Snapshot last = snapshot;
        note(left, last == null ? null : last.progress().problem());
        verticle.reclaim(this::isWanted, this::noteHold);
        left = broker.probe(candidate);
        candidatePosition.keep(candidate);
      }
    } catch (BrokerException e) {
      problem = e.getMessage();
    } finally {
      busy = false;
      sincePass.start();
    }
    if (verticle.reclaimed() > before) {
      sinceMoved.start();
    }
    if (!sinceLogged.isUnder(NOW_AND_THEN.multipliedBy(2))) {
      logMoved(left);
    }
    note(left, problem);
  }

  /** Whether to wait, since a running candidate could overtake a key's reclaimed messages. */
  private boolean wouldOvertake(QueueState queue) {
    RouteController.View view = controller.view();
    RouteConfig route = view.route();
    unattended.runWhile(Objects.equals(queue.inFlight(), 0L) && !queue.isEmpty());
    // A consumer that polls, as Symfony's does on RabbitMQ, is in no count.
    boolean noneCounted = Objects.equals(queue.consumers(), 0);
    boolean noConsumerInfo = queue.inFlight() == null && (queue.consumers() == null || noneCounted);
    unmoved.runWhile(
        noConsumerInfo
            && !queue.isEmpty()
            && seen != null
            && Objects.equals(queue.total(), seen.total()));
    seen = queue;
    abandoned |=
        (noneCounted && route.broker().capabilities().countsEveryConsumer())
            || unmoved.isOver(UNMOVED)
            || unattended.isOver(UNATTENDED.plus(route.broker().capabilities().drainedAfter()));
    return route.ordered()
        && (view.isLowering() || view.keySidesUnknown())
        && !abandoned
        && !queue.isEmpty();
  }

  private void logMoved(@Nullable QueueState left) {
    long moved = controller.verticle().reclaimed() - logged;
    if (moved > 0) {
      logged += moved;
      sinceLogged.start();
      Long held = left == null ? null : left.inFlight();
      history.add(
          controller,
          "reclaim",
          "moved %s from the candidate to legacy%s"
              .formatted(
                  ReportText.count(moved, "message"),
                  held == null || held == 0 ? "" : "; its consumers still hold " + held));
    }
  }

  private void note(@Nullable QueueState left, @Nullable String problem) {
    Long total = left == null ? null : left.total();
    Long held = left == null ? null : left.inFlight();
    long reclaimed = controller.verticle().reclaimed();
    Long waiting = total == null ? null : total - requireNonNullElse(held, 0L);
    snapshot =
        new Snapshot(new Status.Reclaim(reclaimed - beforeDrop, waiting, held, problem), reclaimed);
  }

  private void noteHold(@Nullable String why) {
    Snapshot last = requireNonNull(snapshot);
    Status.Reclaim was = last.progress();
    snapshot =
        new Snapshot(
            new Status.Reclaim(was.moved(), was.waiting(), was.held(), why), last.reclaimed());
  }

  /** Null while no reclaim is under way. Thread-safe. */
  Status.@Nullable Reclaim progress() {
    Snapshot last = snapshot;
    return last == null
        ? null
        : last.progress().after(controller.verticle().reclaimed() - last.reclaimed());
  }

  private void keepLegacyPosition() {
    legacyPosition.keep(controller.verticle().route().topology().legacy());
  }
}
