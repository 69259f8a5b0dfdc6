package dev.turnout.comparator.invariants;

import dev.turnout.comparator.Orders;
import dev.turnout.comparator.report.Check;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.messages.Side;
import dev.turnout.rows.RowsException;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.testkit.tables.TestDatabase;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** A real database with one invariant, the work on its keys, and a clock that a test advances. */
final class Shop implements KeyEvidence {
  static final String QUERY = "SELECT account, owed FROM debts WHERE owed <> 0";

  final TestDatabase database;
  final List<Work> late = new ArrayList<>();
  Instant now = Instant.parse("2030-01-01T00:00:00Z");
  Instant from = now;
  long periodEnd = Long.MAX_VALUE;
  boolean sampled;
  boolean ledgerBehind;

  private final Path folder;
  private final List<Work> work = new ArrayList<>();
  private Config config;

  Shop(Path folder, TestDatabase.Kind kind) {
    this.folder = folder;
    database = kind.create();
    database.execute("CREATE TABLE debts (account VARCHAR(40), owed DECIMAL(10, 2))");
    config = configured(QUERY, "");
  }

  /** {@code more} continues the invariant's mapping. */
  void query(String sql, String more) {
    config = configured(sql, more);
  }

  private Config configured(String sql, String more) {
    return Orders.config(
        folder,
        "  abort: {invariants: {debts: {database: \"%s\", query: \"%s\"%s}}}"
            .formatted(database.url(), sql, more));
  }

  void owes(String account, double amount) {
    database.execute("INSERT INTO debts VALUES (?, ?)", account, amount);
  }

  void finishes(Side side, String key) {
    work.add(new Work(key, side, now.toEpochMilli(), now.toEpochMilli(), "m-" + work.size()));
  }

  void begins(Side side, String key) {
    work.add(new Work(key, side, now.toEpochMilli(), Work.IN_FLIGHT, "m-" + work.size()));
  }

  void finishesAll() {
    work.replaceAll(
        w ->
            new Work(
                w.key(),
                w.side(),
                w.routedAt(),
                Math.min(w.endedAt(), now.toEpochMilli()),
                w.messageId()));
  }

  void forgets(String key) {
    work.replaceAll(
        w ->
            w.key().equals(key)
                ? new Work(Work.FORGOTTEN, w.side(), w.routedAt(), w.endedAt(), null)
                : w);
  }

  void startsStep() {
    from = now;
    try (Store store = Orders.store(config)) {
      store
          .history()
          .add(
              new HistoryEntry(now, "orders", BigDecimal.TEN, BigDecimal.ZERO, "resume", "", true));
    }
  }

  /** Five seconds pass before and after. Each look opens the store anew, as a command does. */
  Check look() {
    now = now.plusSeconds(5);
    Check check = lookAtOnce();
    now = now.plusSeconds(5);
    return check;
  }

  Check lookAtOnce() {
    RouteConfig route = config.routes().get("orders");
    try (Store store = Orders.store(config)) {
      return Orders.check(Invariants.check(store, route, now, from, this), "invariant:debts");
    }
  }

  @Override
  public long periodEnd() {
    return periodEnd;
  }

  @Override
  public long knownSince() {
    return from.minus(Duration.ofHours(1)).toEpochMilli();
  }

  @Override
  public void work(Consumer<Work> each) {
    work.stream().filter(one -> one.routedAt() >= knownSince()).forEach(each);
  }

  @Override
  public void lateWork(Consumer<Work> each) {
    if (ledgerBehind) {
      throw new RowsException("the ledger is behind");
    }
    late.forEach(each);
  }

  @Override
  public boolean sampledSince(long time) {
    return sampled;
  }
}
