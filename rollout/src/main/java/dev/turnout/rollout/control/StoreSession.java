package dev.turnout.rollout.control;

import dev.turnout.common.Machine;
import dev.turnout.common.Stopwatch;
import dev.turnout.rollout.state.Replicas;
import java.time.Duration;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Tracks whether this router can reach the store, and which leases it holds. Thread-safe. */
public final class StoreSession {
  private static final Duration STARTUP_WAIT = Duration.ofSeconds(10);

  private static final Duration GAP = Replicas.SILENCE.dividedBy(2);

  private final String router = Machine.name() + "/" + UUID.randomUUID().toString().substring(0, 8);
  private final Stopwatch alive = Stopwatch.started();
  private final Stopwatch sinceBeat = new Stopwatch();
  private final Stopwatch sinceRead = new Stopwatch();
  private final Stopwatch connectedFor = new Stopwatch();
  private volatile @Nullable Set<String> leases;
  private volatile boolean failed;
  private volatile boolean wasCutOff;

  public String router() {
    return router;
  }

  public void onHeartbeat(Set<String> held) {
    if (!sinceBeat.isUnder(GAP)) {
      wasCutOff = hasBeenCutOff();
      connectedFor.start();
    }
    leases = held;
    sinceBeat.start();
  }

  public void read() {
    sinceRead.start();
  }

  public void failed() {
    failed = true;
  }

  /** Whether its heartbeat and last read are recent, so that it and the others see each other. */
  public boolean isConnected() {
    return sinceBeat.isUnder(Replicas.SILENCE) && sinceRead.isUnder(Replicas.SILENCE);
  }

  /** Whether the store has been up long enough for every live router to have sent a heartbeat. */
  boolean isStable() {
    return isConnected() && connectedFor.isOver(Replicas.SILENCE);
  }

  /**
   * Whether it may take an expired lease. A store outage expires all leases while their holders
   * keep routing, so taking one before its holder can renew it would put two routers on an ordered
   * queue.
   */
  public boolean mayTakeOver() {
    return sinceBeat.isUnder(GAP)
        ? !wasCutOff || connectedFor.isOver(Replicas.SILENCE)
        : !hasBeenCutOff();
  }

  /** For a router with no recent heartbeat: whether it lost the store, or is just starting. */
  private boolean hasBeenCutOff() {
    return failed || hasHeartbeat() || alive.isOver(STARTUP_WAIT);
  }

  /** Whether a router that has just started should still wait for the store. */
  boolean isWorthWaitingFor() {
    return !failed && alive.isUnder(STARTUP_WAIT);
  }

  /** Whether a heartbeat has been stored, which tells the router the leases that it holds. */
  boolean hasHeartbeat() {
    return leases != null;
  }

  boolean holds(String route) {
    Set<String> held = leases;
    return held != null && held.contains(route) && isConnected();
  }

  /** Uses the store's last answer, however old, since a store outage must not stop traffic. */
  boolean isAnotherHolding(String route) {
    Set<String> held = leases;
    return held != null && !held.contains(route);
  }
}
