package dev.turnout.comparator.invariants;

import dev.turnout.common.Json;
import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.Invariant;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.InvariantViolations;
import dev.turnout.rows.RowsException;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.NoteTable;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks one invariant once: runs its query, and compares the rows with the last snapshot. */
final class InvariantRun {
  private final Store store;
  private final RouteConfig route;
  private final Invariant invariant;
  private final JudgedPeriod period;
  private final Optional<String> note;
  private final InvariantSnapshot previous;
  private final KeyWork allKeys;
  private final KeyWork forgottenKeys;
  private final Map<Long, KeyWork> work = new HashMap<>();
  private @Nullable InvariantViolations found;
  private String problem = "";
  private long lastRouted;

  /** Reads the stored snapshot first, as only one from before the query can prove a row new. */
  InvariantRun(Store store, RouteConfig route, Invariant invariant, JudgedPeriod period) {
    this.store = store;
    this.route = route;
    this.invariant = invariant;
    this.period = period;
    note = store.notes().get(route.name(), noteName());
    previous = note.map(InvariantSnapshot::parse).orElse(InvariantSnapshot.NONE);
    allKeys = new KeyWork(period, previous.at());
    forgottenKeys = new KeyWork(period, previous.at());
  }

  void runQuery() {
    try {
      found = InvariantViolations.read(invariant);
      Stream.concat(found.keys().stream(), previous.keys().keySet().stream())
          .forEach(key -> work.put(key, new KeyWork(period, previous.at())));
    } catch (RowsException e) {
      fail(e);
    }
  }

  boolean needsWork() {
    return found != null && (found.rows() > 0 || !work.isEmpty());
  }

  /** Whether any key's rows have changed, in which case the newest work must be read too. */
  boolean hasChanges() {
    InvariantViolations violations = found;
    return violations != null
        && work.keySet().stream()
            .anyMatch(key -> !violations.of(key).equals(previous.of(key).settled()));
  }

  /** No snapshot is saved after a failure, so the next run compares with the previous one. */
  void fail(RowsException e) {
    found = null;
    problem = String.valueOf(e.getMessage());
  }

  void add(long key, Work one) {
    lastRouted = Math.max(lastRouted, one.routedAt());
    allKeys.add(one);
    KeyWork own = one.key().equals(Work.FORGOTTEN) ? forgottenKeys : work.get(key);
    if (own != null) {
      own.add(one);
    }
  }

  Check conclude(KeyEvidence evidence) {
    InvariantViolations violations = found;
    if (violations == null) {
      return new InvariantCheck(invariant.name(), period, previous).unknown(problem);
    }
    ViolationAttribution attribution = new ViolationAttribution(previous, setting(evidence));
    work.forEach(
        (key, own) -> {
          if (violations.keys().contains(key)) {
            attribution.add(key, violations.of(key), own);
          } else {
            attribution.addGone(key, own);
          }
        });
    work.keySet().retainAll(violations.keys());
    InvariantSnapshot snapshot = attribution.result(violations.ceiling());
    save(snapshot);
    return new InvariantCheck(invariant.name(), period, snapshot)
        .of(violations, work, allKeys, forgottenKeys, route.abort().maturity());
  }

  private ViolationAttribution.Setting setting(KeyEvidence evidence) {
    long at = Math.max(period.now(), previous.at());
    long knownSince = evidence.knownSince();
    Duration maturity = route.abort().maturity();
    boolean sampled =
        hasChanges()
            && evidence.sampledSince(Math.max(knownSince, previous.at() - maturity.toMillis()));
    List<Long> steps =
        store.history().between(route.name(), Instant.EPOCH, Instant.ofEpochMilli(at)).stream()
            .filter(HistoryEntry::startsStep)
            .map(change -> change.at().toEpochMilli())
            .toList();
    return new ViolationAttribution.Setting(
        at, Math.max(at, lastRouted), knownSince, sampled, maturity, steps);
  }

  /** If another process has saved a snapshot meanwhile, that stays, and the next run catches up. */
  private void save(InvariantSnapshot snapshot) {
    String next = Json.write(snapshot);
    store
        .notes()
        .edit(
            route.name(),
            noteName(),
            stored ->
                new NoteTable.Edit(stored.equals(note) ? next : stored.orElse(next), List.of()));
  }

  /** A changed query gets a new snapshot. Hosts and logins vary by machine, so are not hashed. */
  private String noteName() {
    long query =
        BlockEntry.HASHER
            .hashStream()
            .putString(invariant.database().url().path())
            .putString(invariant.query())
            .putString(String.valueOf(invariant.routeKey()))
            .getAsLong();
    return "invariant " + invariant.name() + " " + Long.toHexString(query);
  }
}
