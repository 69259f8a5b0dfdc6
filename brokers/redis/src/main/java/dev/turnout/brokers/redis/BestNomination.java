package dev.turnout.brokers.redis;

import dev.turnout.connections.Url;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The latest failover heard of. It stands while the Sentinels that know of it are silent, because
 * what is written to the primary before it will be discarded.
 */
final class BestNomination {
  private final int servers;
  private final Set<Url.Host> informed = new HashSet<>();
  private @Nullable Nomination best;

  BestNomination(int servers) {
    this.servers = servers;
  }

  /**
   * Takes one round's answers, at least one, and gives the primary. Among equals the first wins.
   */
  Url.Host weigh(List<Nomination> answers) {
    Nomination top = Collections.max(answers, Comparator.comparingLong(Nomination::epoch));
    if (best != null && top.epoch() < best.epoch() && !areRebuilt(answers)) {
      return best.primary();
    }
    if (best == null || top.epoch() != best.epoch()) {
      informed.clear();
    }
    best = top;
    answers.stream()
        .filter(one -> one.epoch() == top.epoch())
        .forEach(one -> informed.add(one.by()));
    return top.primary();
  }

  /**
   * A Sentinel's epoch falls only when it is set up anew. One alone may just have lost its file.
   */
  private boolean areRebuilt(List<Nomination> older) {
    return older.size() > servers / 2
        && older.stream().anyMatch(one -> informed.contains(one.by()));
  }
}
