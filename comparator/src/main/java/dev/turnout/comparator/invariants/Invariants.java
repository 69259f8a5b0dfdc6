package dev.turnout.comparator.invariants;

import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.InvariantViolations;
import dev.turnout.rows.RowsException;
import dev.turnout.store.Store;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** Judges the candidate by a route's invariants. */
public final class Invariants {
  private Invariants() {}

  /**
   * Runs each query once, and stores a snapshot for the next run. It blocks while they run. A query
   * that fails gives an inconclusive check; a failure of the store is thrown.
   *
   * @param from the start of the judged period
   * @param keys must have been read before this call
   */
  public static List<Check> check(
      Store store, RouteConfig route, Instant now, Instant from, KeyEvidence keys) {
    JudgedPeriod period =
        new JudgedPeriod(from.toEpochMilli(), keys.periodEnd(), now.toEpochMilli());
    List<InvariantRun> runs =
        route.abort().invariants().stream()
            .map(invariant -> new InvariantRun(store, route, invariant, period))
            .toList();
    runs.forEach(InvariantRun::runQuery);
    Consumer<Work> tellAll =
        work -> {
          long key = InvariantViolations.hashOfKey(work.key());
          runs.forEach(run -> run.add(key, work));
        };
    if (runs.stream().anyMatch(InvariantRun::hasChanges)) {
      try {
        keys.lateWork(tellAll);
      } catch (RowsException e) {
        runs.stream().filter(InvariantRun::hasChanges).forEach(run -> run.fail(e));
      }
    }
    if (runs.stream().anyMatch(InvariantRun::needsWork)) {
      keys.work(tellAll);
    }
    return runs.stream().map(run -> run.conclude(keys)).toList();
  }
}
