package dev.turnout.rollout;

import dev.turnout.brokers.Stopwatch;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tracks whether this router can reach the store, and which leases it holds. Thread-safe. */
final class Contact {
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Duration GAP = Replicas.SILENCE.dividedBy(2);

  private final String router = UUID.randomUUID().toString();
  private final Stopwatch alive = Stopwatch.started();
  private final Stopwatch sinceBeat = new Stopwatch();
  private final Stopwatch sinceRead = new Stopwatch();
  private final Stopwatch unbroken = new Stopwatch();
  private volatile @Nullable Set<String> leases;
  private volatile boolean failed;
  private volatile boolean wasCutOff;

  String router() {
    return router;
  }

  void beaten(Set<String> held) {
    if (!sinceBeat.isUnder(GAP)) {
      wasCutOff = hasBeenCutOff();
      unbroken.start();
    }
    leases = held;
    sinceBeat.start();
  }

  void read() {
    sinceRead.start();
  }

  void failed() {
    failed = true;
  }

  /** Whether its heartbeat and last read are recent, so that it and the others see each other. */
  boolean isInTouch() {
    return sinceBeat.isUnder(Replicas.SILENCE) && sinceRead.isUnder(Replicas.SILENCE);
  }

  /** Whether the store has been up long enough for every live router to have sent a heartbeat. */
  boolean isSettled() {
    return isInTouch() && unbroken.isOver(Replicas.SILENCE);
  }

  /**
   * Whether it may take an expired lease. A store outage expires all leases while their holders
   * keep routing, so taking one before its holder can renew it would put two routers on an ordered
   * queue.
   */
  boolean mayTakeOver() {
    return sinceBeat.isUnder(GAP)
        ? !wasCutOff || unbroken.isOver(Replicas.SILENCE)
        : !hasBeenCutOff();
  }

  /** For a router with no recent heartbeat: whether it lost the store, or is just starting. */
  private boolean hasBeenCutOff() {
    return failed || hasBeaten() || alive.isOver(PATIENCE);
  }

  /** Whether a router that has just started should still wait for the store. */
  boolean isWorthWaitingFor() {
    return !failed && alive.isUnder(PATIENCE);
  }

  /** Whether a heartbeat has been stored, which tells the router the leases that it holds. */
  boolean hasBeaten() {
    return leases != null;
  }

  boolean holds(String route) {
    Set<String> held = leases;
    return held != null && held.contains(route) && isInTouch();
  }

  /** Uses the store's last answer, however old, since a store outage must not stop traffic. */
  boolean isAnotherHolding(String route) {
    Set<String> held = leases;
    return held != null && !held.contains(route);
  }
}
