package dev.turnout.bench.rewind;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.bench.TrialFigures;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.Sql;
import dev.turnout.capture.install.CaptureInstaller;
import dev.turnout.capture.journal.Journal;
import dev.turnout.capture.journal.JournalDatabase;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** What capture adds to a job that changes five rows, and to writes that are not marked. */
final class CaptureCost {
  static final String MICROS = "us/job";

  /** How a session runs its jobs. */
  enum Session {
    WITHOUT_CAPTURE,
    /** The least that capture by triggers could cost. */
    IDLE_TRIGGERS,
    UNMARKED,
    MARKED
  }

  private final TestDatabase plain;
  private final TestDatabase idle;
  private final TestDatabase captured;
  private final CaptureConfig config;
  private int number;

  CaptureCost(DatabaseServer server) {
    plain = server.newDatabase();
    idle = server.newDatabase();
    captured = server.newDatabase();
    Stream.of(plain, idle, captured)
        .forEach(database -> BillingShop.schema(database.kind()).forEach(database::execute));
    addIdleTriggers();
    Database database = Database.of(Url.parse(captured.url()), Path.of(""));
    config = new CaptureConfig(database, database, null, Set.of());
    try (CaptureInstaller installer = CaptureInstaller.applying("orders", config)) {
      installer.withInsertIdsChecked().install();
    }
  }

  private void addIdleTriggers() {
    boolean maria = idle.kind() == TestDatabase.Kind.MARIADB;
    if (!maria) {
      idle.execute(
          "CREATE FUNCTION idle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'");
    }
    Map.of(
            "invoices",
            "INSERT",
            "invoice_lines",
            "INSERT",
            "stock",
            "UPDATE",
            "customers",
            "UPDATE")
        .forEach(
            (table, event) ->
                idle.execute(
                    "CREATE TRIGGER idle_%1$s AFTER %2$s ON %1$s FOR EACH ROW %3$s"
                        .formatted(
                            table,
                            event,
                            maria
                                ? "IF @never THEN DO 0; END IF"
                                : "WHEN (false) EXECUTE FUNCTION idle()")));
  }

  /** The sessions take turns job by job, so that drift hits all alike. Gives each one's median. */
  TrialFigures measure(int jobs) throws SQLException {
    try (JournalDatabase database = new JournalDatabase(config.database());
        Connection without = plain.connect();
        Connection withIdle = idle.connect();
        Connection unmarked = captured.connect();
        Connection marked = captured.connect()) {
      Journal journal = new Journal(database, "orders");
      journal.renew(journal.position(), journal.position(), true, null);
      long before = recorded();
      Map<Session, long[]> nanos = new EnumMap<>(Session.class);
      Random turns = new Random(1);
      for (int job = 0; job < jobs; job++) {
        List<Session> order = Arrays.asList(Session.values());
        Collections.shuffle(order, turns);
        for (Session session : order) {
          Sql sql =
              new Sql(
                  switch (session) {
                    case WITHOUT_CAPTURE -> without;
                    case IDLE_TRIGGERS -> withIdle;
                    case UNMARKED -> unmarked;
                    case MARKED -> marked;
                  });
          long start = System.nanoTime();
          run(sql, session == Session.MARKED);
          long taken = System.nanoTime() - start;
          nanos.computeIfAbsent(session, unused -> new long[jobs])[job] = taken;
        }
      }
      assertThat(recorded() - before).as("recorded changes").isEqualTo(5L * jobs);
      TrialFigures figures = new TrialFigures();
      nanos.forEach(
          (session, times) -> {
            Arrays.sort(times);
            figures.with(figure(session), times[jobs / 2] / 1e3);
          });
      return figures;
    }
  }

  static String figure(Session session) {
    return session.name().toLowerCase(Locale.ROOT).replace('_', ' ') + " " + MICROS;
  }

  private long recorded() {
    return Long.parseLong(captured.column("SELECT COUNT(table_name) FROM turnout_journal").get(0));
  }

  /** Marks and finishes as the PHP hooks do. */
  private void run(Sql sql, boolean marked) throws SQLException {
    Order order = Order.numbered(number++, false);
    if (marked) {
      sql.text("SELECT turnout_begin('orders', ?, NULL)", "m-" + order.orderId());
    }
    sql.connection().setAutoCommit(false);
    long invoice =
        sql.number(
            "INSERT INTO invoices (customer_id, order_id, number, total_cents, due_on) VALUES (?, ?, 1, 500, CURRENT_DATE) RETURNING id",
            order.customerId(),
            order.orderId());
    for (Order.Line line : order.lines()) {
      sql.update(
          "INSERT INTO invoice_lines (invoice_id, stock_id, qty, price_cents) VALUES (?, ?, ?, 250)",
          invoice,
          line.stockId(),
          line.qty());
    }
    sql.update("UPDATE stock SET qty = qty - 1 WHERE id = ?", order.lines().get(0).stockId());
    sql.update(
        "UPDATE customers SET balance_cents = balance_cents + 500 WHERE id = ?",
        order.customerId());
    sql.connection().setAutoCommit(true);
    if (marked) {
      sql.update("CALL turnout_finish('success', NULL, NULL, NULL)");
    }
  }
}
