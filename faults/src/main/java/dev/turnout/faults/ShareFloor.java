package dev.turnout.faults;

import dev.turnout.testkit.Metrics;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Records the share that no router may be below, so that its keys must reach the candidate. It
 * falls on the operator's word, and rises when the routers have kept to a share for a while.
 * Thread-safe.
 */
final class ShareFloor {
  /** Long enough for a reclaim to end, and for a heartbeat with an older share to be replaced. */
  private static final Duration SETTLING = Duration.ofSeconds(1);

  /** One router's failed sends to the candidate, and the position before they were read. */
  private record Failures(int starts, double count, int position) {
    static final Failures UNREAD = new Failures(0, 0, 0);
  }

  private final RouteHistory history;
  private final List<RouterProcess> replicas;
  private final Map<RouterProcess, Failures> failures = new ConcurrentHashMap<>();
  private final Object reading = new Object();
  private int asked;
  private int floor;
  private int changes;
  private boolean suspended;
  private @Nullable Instant steadySince;

  ShareFloor(RouteHistory history, List<RouterProcess> replicas) {
    this.history = history;
    this.replicas = replicas;
  }

  /** Before the routers are told of this share. */
  synchronized void expect(int share) {
    asked = share;
    lower(share);
  }

  /** For a fault under which the candidate's keys may go to legacy with no trace. */
  synchronized void suspend(boolean on) {
    suspended = on;
    lower(on ? 0 : floor);
  }

  /** For a killed router, whose last failed sends nobody will hear of. */
  void suspendFromLastReading(RouterProcess killed) {
    suspend(true);
    history.add(new HistoryEvent.Refused(failures.getOrDefault(killed, Failures.UNREAD).position));
  }

  synchronized boolean hasRisen() {
    return floor == asked;
  }

  private synchronized void lower(int share) {
    changes++;
    steadySince = null;
    set(Math.min(floor, share));
  }

  synchronized void set(int share) {
    if (share != floor) {
      floor = share;
      history.add(new HistoryEvent.Floor(share));
    }
  }

  /** Reads every router, without holding up the operator. */
  void watch() {
    int changesBefore;
    int share;
    synchronized (this) {
      changesBefore = changes;
      share = asked;
    }
    Instant began = Instant.now();
    boolean steady = true;
    synchronized (reading) {
      for (RouterProcess replica : replicas) {
        steady &= isSteady(replica, share);
      }
    }
    synchronized (this) {
      if (!steady || suspended || changes != changesBefore) {
        steadySince = null;
      } else if (steadySince == null) {
        steadySince = Instant.now();
      } else if (began.isAfter(steadySince.plus(SETTLING))) {
        set(share);
      }
    }
  }

  private boolean isSteady(RouterProcess replica, int share) {
    String candidate = "side=\"candidate\"";
    int position = history.size();
    int starts = replica.starts();
    Metrics metrics = replica.metrics();
    double shown = RouterProcess.shareIn(metrics);
    // An ordered route never falls back.
    if (Double.isNaN(shown) || history.terms.ordered()) {
      return shown == share;
    }
    double count = metrics.values("turnout_failed_sends_total", candidate).sum();
    Failures before = failures.getOrDefault(replica, Failures.UNREAD);
    failures.put(replica, new Failures(starts, count, position));
    if (count > (before.starts == starts ? before.count : 0)) {
      lower(0);
      history.add(new HistoryEvent.Refused(before.position));
    }
    return shown == share && metrics.values("turnout_breaker_open", candidate).sum() == 0;
  }
}
