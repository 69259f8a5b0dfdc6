package dev.turnout.rollout;

import dev.turnout.brokers.Stopwatch;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** This router's standing with the store. Thread-safe. */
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

  /** Whether the others count this router, and it knows what they do. */
  boolean isInTouch() {
    return sinceBeat.isUnder(Replicas.SILENCE) && sinceRead.isUnder(Replicas.SILENCE);
  }

  /** Whether the store has answered for so long that every living router has beaten. */
  boolean isSettled() {
    return isInTouch() && unbroken.isOver(Replicas.SILENCE);
  }

  /**
   * An outage of the store ends every lease, while the holder routes on. Taking its lease before it
   * could renew would put two routers on an ordered queue.
   */
  boolean mayTakeOver() {
    return sinceBeat.isUnder(GAP)
        ? !wasCutOff || unbroken.isOver(Replicas.SILENCE)
        : !hasBeenCutOff();
  }

  /** Of a router that has no recent beat. */
  private boolean hasBeenCutOff() {
    return failed || hasBeaten() || alive.isOver(PATIENCE);
  }

  /** Whether a router that has just started should still wait for the store. */
  boolean isWorthWaitingFor() {
    return !failed && alive.isUnder(PATIENCE);
  }

  /** Whether it has been told which leases it holds. */
  boolean hasBeaten() {
    return leases != null;
  }

  boolean holds(String route) {
    Set<String> held = leases;
    return held != null && held.contains(route) && isInTouch();
  }

  /** By the last answer, however old: an outage of the store must not stop traffic. */
  boolean isAnotherHolding(String route) {
    Set<String> held = leases;
    return held != null && !held.contains(route);
  }
}
