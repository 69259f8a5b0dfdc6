package dev.turnout.brokers.redis.client;

import dev.turnout.connections.Url;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Picks the primary from the servers' reports. The newest known failover holds even while the
 * Sentinels that reported it are silent, because writes to the older primary would be discarded.
 */
final class PrimarySelector {
  private final int servers;
  private final Set<Url.Host> informed = new HashSet<>();
  private @Nullable PrimaryReport best;

  PrimarySelector(int servers) {
    this.servers = servers;
  }

  /** Returns the primary, given one round's reports (at least one). The first wins a tie. */
  Url.Host select(List<PrimaryReport> answers) {
    PrimaryReport top = Collections.max(answers, Comparator.comparingLong(PrimaryReport::epoch));
    if (best != null && top.epoch() < best.epoch() && !areRebuilt(answers)) {
      return best.primary();
    }
    if (best == null || top.epoch() != best.epoch()) {
      informed.clear();
    }
    best = top;
    answers.stream()
        .filter(one -> one.epoch() == top.epoch())
        .forEach(one -> informed.add(one.reporter()));
    return top.primary();
  }

  /**
   * Whether the Sentinels were set up anew, which resets epochs. One alone may have lost its file,
   * so a majority must answer, including one that had reported the higher epoch.
   */
  private boolean areRebuilt(List<PrimaryReport> older) {
    return older.size() > servers / 2
        && older.stream().anyMatch(one -> informed.contains(one.reporter()));
  }
}
