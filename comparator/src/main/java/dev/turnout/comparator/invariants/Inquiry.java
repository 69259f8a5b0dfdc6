package dev.turnout.comparator.invariants;

import dev.turnout.comparator.invariants.KeyEvidence.Work;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.Invariant;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.Violations;
import dev.turnout.store.Change;
import dev.turnout.store.Entry;
import dev.turnout.store.Notes;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks one invariant once: runs its query, and compares the rows with the last snapshot. */
final class Inquiry {
  private final Store store;
  private final RouteConfig route;
  private final Invariant invariant;
  private final JudgedPeriod period;
  private final Optional<String> note;
  private final Look previous;
  private final KeyWork allKeys;
  private final Map<Long, KeyWork> work = new HashMap<>();
  private @Nullable Violations found;
  private String problem = "";
  private long lastRouted;

  /** Reads the stored snapshot first, as only one from before the query can prove a row new. */
  Inquiry(Store store, RouteConfig route, Invariant invariant, JudgedPeriod period) {
    this.store = store;
    this.route = route;
    this.invariant = invariant;
    this.period = period;
    note = store.notes().get(route.name(), noteName());
    previous = note.map(Look::parse).orElse(Look.NONE);
    allKeys = new KeyWork(period, previous.at());
  }

  void runQuery() {
    try {
      found = Violations.read(invariant);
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
  boolean hasNews() {
    Violations violations = found;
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
    KeyWork own = work.get(key);
    if (own != null) {
      own.add(one);
    }
  }

  Check conclude(KeyEvidence evidence) {
    Violations violations = found;
    if (violations == null) {
      return new InvariantCheck(invariant.name(), period, previous).unknown(problem);
    }
    Attribution attribution = new Attribution(previous, setting(evidence));
    work.forEach(
        (key, own) -> {
          if (violations.keys().contains(key)) {
            attribution.add(key, violations.of(key), own);
          } else {
            attribution.addGone(key, own);
          }
        });
    work.keySet().retainAll(violations.keys());
    Look look = attribution.result(violations.ceiling());
    save(look);
    return new InvariantCheck(invariant.name(), period, look)
        .of(violations, work, allKeys, route.abort().maturity());
  }

  private Attribution.Setting setting(KeyEvidence evidence) {
    long at = Math.max(period.now(), previous.at());
    long knownSince = evidence.knownSince();
    Duration maturity = route.abort().maturity();
    boolean sampled =
        hasNews()
            && evidence.sampledSince(Math.max(knownSince, previous.at() - maturity.toMillis()));
    List<Long> steps =
        store.history().between(route.name(), Instant.EPOCH, Instant.ofEpochMilli(at)).stream()
            .filter(Change::startsStep)
            .map(change -> change.at().toEpochMilli())
            .toList();
    return new Attribution.Setting(
        at, Math.max(at, lastRouted), knownSince, sampled, maturity, steps);
  }

  /** If another process has saved a snapshot meanwhile, that stays, and the next run catches up. */
  private void save(Look look) {
    String next = look.note();
    store
        .notes()
        .edit(
            route.name(),
            noteName(),
            stored -> new Notes.Edit(stored.equals(note) ? next : stored.orElse(next), List.of()));
  }

  /** A changed query gets a new snapshot. Hosts and logins vary by machine, so are not hashed. */
  private String noteName() {
    long query =
        Entry.HASHER
            .hashStream()
            .putString(invariant.database().url().path())
            .putString(invariant.query())
            .putString(String.valueOf(invariant.routeKey()))
            .getAsLong();
    return "invariant " + invariant.name() + " " + Long.toHexString(query);
  }
}
