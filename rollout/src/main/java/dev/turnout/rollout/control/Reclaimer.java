package dev.turnout.rollout.control;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.messages.Side;
import dev.turnout.rollout.commands.Status;
import dev.turnout.router.RouteVerticle;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves the candidate's backlog to legacy. It repeats for as long as the share is 0, since a job
 * can return to the candidate's queue at any time.
 */
public final class Reclaimer {
  private static final Duration SOON = Duration.ofMillis(500);
  private static final Duration NOW_AND_THEN = Duration.ofSeconds(5);
  private static final Duration SAVE_PROGRESS_EVERY = Duration.ofMillis(200);

  /** After this long with nothing to move, the queue is checked less often. */
  private static final Duration QUIET = Duration.ofMinutes(1);

  /**
   * @param reclaimed how many messages this process had reclaimed at the time
   */
  private record Snapshot(Status.Reclaim progress, long reclaimed) {}

  private final RouteContext context;
  private final RouteController controller;
  private final SavedPosition legacyPosition;
  private final SavedPosition candidatePosition;
  private final Stopwatch sincePass = new Stopwatch();
  private final Stopwatch sinceMoved = new Stopwatch();
  private final Stopwatch sinceKept = new Stopwatch();
  private final Stopwatch sinceLogged = new Stopwatch();
  private final Stopwatch sinceProgressSaved = new Stopwatch();
  private ReclaimRules.Consumers consumers = ReclaimRules.Consumers.UNSEEN;
  private volatile @Nullable Snapshot snapshot;
  private Status.@Nullable Reclaim savedProgress;
  private volatile boolean busy;
  private volatile boolean stopping;
  private boolean begun;
  private boolean retriesCollected;
  private long beforeDrop;
  private long logged;

  public Reclaimer(RouteContext context) {
    this.context = context;
    controller = context.controller();
    legacyPosition = new SavedPosition(context, Side.LEGACY, "position");
    candidatePosition = new SavedPosition(context, Side.CANDIDATE, "candidate position");
  }

  /**
   * Notes where the candidate stands, so that all it is given from now on is known to be unread.
   */
  void saveCandidatePosition() {
    candidatePosition.keep();
  }

  boolean isBusy() {
    return busy;
  }

  public void stop() {
    stopping = true;
  }

  public boolean isDue() {
    if (context.route().topology().candidate() == null) {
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

  public void run() {
    if (isWanted()) {
      pass(requireNonNull(context.route().topology().candidate()));
      return;
    }
    logMoved(null);
    begun = false;
    snapshot = null;
    if (isPositionDue()) {
      sinceKept.start();
      try {
        legacyPosition.keep();
      } finally {
        candidatePosition.keep();
      }
    }
  }

  private boolean isWanted() {
    return !stopping && ReclaimRules.isOwed(controller.view()) && controller.mayReclaim();
  }

  private void pass(QueueRef candidate) {
    RouteVerticle verticle = controller.verticle();
    if (!begun) {
      sinceKept.reset();
      begun = true;
      retriesCollected = false;
      consumers = ReclaimRules.Consumers.UNSEEN;
      beforeDrop = verticle.reclaimed();
      sinceMoved.start();
    }
    long before = verticle.reclaimed();
    QueueState left = null;
    String problem = null;
    busy = true;
    try {
      if (!sinceKept.isUnder(QUIET)) {
        legacyPosition.keep();
        sinceKept.start();
      }
      left = context.broker().probe(candidate);
      // Call this after the probe, to restore offsets that expired just before it.
      String doubt = candidatePosition.keep();
      ReclaimRules.Decision decision =
          ReclaimRules.decide(controller.view(), consumers, left, doubt, Timer.now());
      consumers = decision.consumers();
      left = decision.backlog();
      problem = decision.problem();
      if (decision.moves()) {
        Snapshot last = snapshot;
        note(left, last == null ? null : last.progress().problem());
        retriesCollected = false;
        verticle.reclaim(this::isWanted, this::noteHold);
        left = context.broker().probe(candidate);
        candidatePosition.keep();
      }
      if (left != null && left.isEmpty() && !retriesCollected) {
        Duration delay = context.broker().uncountedDelay(candidate);
        String unknown = context.broker().doubtAboutRetries(candidate);
        if (unknown == null && delay.isZero()) {
          retriesCollected = true;
        } else {
          left = null;
          problem =
              unknown != null
                  ? unknown
                  : "the broker does not count the retries that it delays, for up to %s; they move once they are due"
                      .formatted(ReportText.duration(delay));
          note(null, problem);
          retriesCollected = collectRetries(delay) && unknown == null;
        }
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

  /**
   * Stays subscribed until every retry is due, since a running candidate would take it first.
   * Returns whether it stayed that long.
   */
  private boolean collectRetries(Duration delay) {
    if (ReclaimRules.keepsOrder(controller.view())) {
      return false;
    }
    Duration patience = delay.plus(context.route().broker().capabilities().drainedAfter());
    controller.verticle().reclaim(patience, this::isWanted, this::noteHold);
    sinceMoved.start(); // so that the next pass comes soon
    return isWanted();
  }

  private void logMoved(@Nullable QueueState left) {
    long moved = controller.verticle().reclaimed() - logged;
    if (moved > 0) {
      logged += moved;
      sinceLogged.start();
      Long held = left == null ? null : left.inFlight();
      String stillHeld = held == null || held == 0 ? "" : "; its consumers still hold " + held;
      String text = "moved " + ReportText.count(moved, "message") + " from the candidate to legacy";
      context.record("reclaim", text + stillHeld);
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

  public boolean hasProgressToSave() {
    return !Objects.equals(progress(), savedProgress)
        && !sinceProgressSaved.isUnder(SAVE_PROGRESS_EVERY);
  }

  /** Stores the progress for {@code status}. It runs beside {@link #run}, which can take hours. */
  public void saveProgress() {
    sinceProgressSaved.start();
    Status.Reclaim progress = progress();
    if (progress != null) {
      context.repository().saveReclaim(controller.name(), progress);
    }
    savedProgress = progress;
  }

  /** Null unless this router holds the lease and is reclaiming. */
  private Status.@Nullable Reclaim progress() {
    Snapshot last = snapshot;
    return last == null || !controller.holdsLease()
        ? null
        : last.progress().after(controller.verticle().reclaimed() - last.reclaimed());
  }
}
