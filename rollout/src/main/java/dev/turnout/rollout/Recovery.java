package dev.turnout.rollout;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.QueueState;
import dev.turnout.brokers.Stopwatch;
import dev.turnout.comparator.report.Words;
import dev.turnout.config.RouteConfig;
import dev.turnout.router.RouteVerticle;
import dev.turnout.store.Store;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves the candidate's backlog to legacy. It repeats for as long as the share is 0, since a job
 * can return to the candidate's queue at any time.
 */
final class Recovery implements Duty {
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
  private record Look(Status.Reclaim progress, long reclaimed) {}

  private final Pilot pilot;
  private final Broker broker;
  private final SavedPosition legacyPosition;
  private final SavedPosition candidatePosition;
  private final Journal journal;
  private final Stopwatch sincePass = new Stopwatch();
  private final Stopwatch sinceMoved = new Stopwatch();
  private final Stopwatch sinceKept = new Stopwatch();
  private final Stopwatch sinceTold = new Stopwatch();
  private final Stopwatch unattended = new Stopwatch();
  private final Stopwatch unmoved = new Stopwatch();
  private @Nullable QueueState seen;
  private volatile @Nullable Look look;
  private boolean abandoned;
  private volatile boolean busy;
  private volatile boolean stopping;
  private boolean begun;
  private boolean kept;
  private long beforeDrop;
  private long told;

  Recovery(Pilot pilot, Contact contact, Broker broker, Store store, Journal journal) {
    this.pilot = pilot;
    this.broker = broker;
    legacyPosition = new SavedPosition(pilot.name(), "position", contact, broker, store);
    candidatePosition =
        new SavedPosition(pilot.name(), "candidate position", contact, broker, store);
    this.journal = journal;
  }

  /**
   * Notes where the candidate stands, so that all it is given from now on is known to be unread.
   */
  void saveCandidatePosition() {
    candidatePosition.keep(requireNonNull(pilot.verticle().route().topology().candidate()));
  }

  boolean isBusy() {
    return busy;
  }

  void stop() {
    stopping = true;
  }

  @Override
  public boolean isDue() {
    if (pilot.verticle().route().topology().candidate() == null) {
      return false;
    }
    return isWanted()
        ? !begun || !sincePass.isUnder(sinceMoved.isUnder(QUIET) ? SOON : NOW_AND_THEN)
        : begun || isPositionDue();
  }

  private boolean isPositionDue() {
    return pilot.leads() && pilot.view().state().reclaimOwed() && !sinceKept.isUnder(QUIET);
  }

  @Override
  public void run() {
    QueueRef candidate = requireNonNull(pilot.verticle().route().topology().candidate());
    if (isWanted()) {
      pass(candidate);
      return;
    }
    tell(null);
    begun = false;
    look = null;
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
    Pilot.View view = pilot.view();
    return !stopping
        && view.state().owesReclaimOf(requireNonNull(view.route().topology().candidate()))
        && view.target().share().isNone()
        && pilot.mayReclaim();
  }

  private void pass(QueueRef candidate) {
    RouteVerticle verticle = pilot.verticle();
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
                + Words.number(left.total())
                + " now";
      } else if (!left.isEmpty()) {
        Look last = look;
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
    if (!sinceTold.isUnder(NOW_AND_THEN.multipliedBy(2))) {
      tell(left);
    }
    note(left, problem);
  }

  /** Whether to wait, since a running candidate could overtake a key's reclaimed messages. */
  private boolean wouldOvertake(QueueState queue) {
    Pilot.View view = pilot.view();
    RouteConfig route = view.route();
    unattended.runWhile(Objects.equals(queue.inFlight(), 0L) && !queue.isEmpty());
    // A consumer that polls, as Symfony's does on RabbitMQ, is in no count.
    boolean noneCounted = Objects.equals(queue.consumers(), 0);
    boolean blind = queue.inFlight() == null && (queue.consumers() == null || noneCounted);
    unmoved.runWhile(
        blind && !queue.isEmpty() && seen != null && Objects.equals(queue.total(), seen.total()));
    seen = queue;
    abandoned |=
        (noneCounted && route.broker().countsEveryConsumer())
            || unmoved.isOver(UNMOVED)
            || unattended.isOver(UNATTENDED.plus(route.broker().drainedAfter()));
    return route.ordered()
        && (view.isLowering() || view.knowsNoKeys())
        && !abandoned
        && !queue.isEmpty();
  }

  private void tell(@Nullable QueueState left) {
    long moved = pilot.verticle().reclaimed() - told;
    if (moved > 0) {
      told += moved;
      sinceTold.start();
      Long held = left == null ? null : left.inFlight();
      journal.add(
          pilot,
          "reclaim",
          "moved %s from the candidate to legacy%s"
              .formatted(
                  Words.count(moved, "message"),
                  held == null || held == 0 ? "" : "; its consumers still hold " + held));
    }
  }

  private void note(@Nullable QueueState left, @Nullable String problem) {
    Long total = left == null ? null : left.total();
    Long held = left == null ? null : left.inFlight();
    long reclaimed = pilot.verticle().reclaimed();
    Long waiting = total == null ? null : total - requireNonNullElse(held, 0L);
    look = new Look(new Status.Reclaim(reclaimed - beforeDrop, waiting, held, problem), reclaimed);
  }

  private void noteHold(@Nullable String why) {
    Look last = requireNonNull(look);
    Status.Reclaim was = last.progress();
    look =
        new Look(new Status.Reclaim(was.moved(), was.waiting(), was.held(), why), last.reclaimed());
  }

  /** Null while no reclaim is under way. Thread-safe. */
  Status.@Nullable Reclaim progress() {
    Look last = look;
    return last == null
        ? null
        : last.progress().after(pilot.verticle().reclaimed() - last.reclaimed());
  }

  private void keepLegacyPosition() {
    legacyPosition.keep(pilot.verticle().route().topology().legacy());
  }
}
