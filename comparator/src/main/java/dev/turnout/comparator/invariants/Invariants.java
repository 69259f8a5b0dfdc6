package dev.turnout.comparator.invariants;

import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.Violations;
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
    List<Inquiry> inquiries =
        route.abort().invariants().stream()
            .map(invariant -> new Inquiry(store, route, invariant, period))
            .toList();
    inquiries.forEach(Inquiry::runQuery);
    Consumer<Work> tellAll =
        work -> {
          long key = Violations.hashOfKey(work.key());
          inquiries.forEach(inquiry -> inquiry.add(key, work));
        };
    if (inquiries.stream().anyMatch(Inquiry::hasNews)) {
      try {
        keys.lateWork(tellAll);
      } catch (RowsException e) {
        inquiries.stream().filter(Inquiry::hasNews).forEach(inquiry -> inquiry.fail(e));
      }
    }
    if (inquiries.stream().anyMatch(Inquiry::needsWork)) {
      keys.work(tellAll);
    }
    return inquiries.stream().map(inquiry -> inquiry.conclude(keys)).toList();
  }
}
