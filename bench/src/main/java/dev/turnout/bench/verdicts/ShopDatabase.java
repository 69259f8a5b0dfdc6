package dev.turnout.bench.verdicts;

import dev.turnout.messages.Side;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The consumers' own SQLite database, for the kinds that have real tables. */
final class ShopDatabase implements AutoCloseable {
  static final String MISBOOKED = "SELECT customer, number FROM invoices WHERE booked <> cents";

  private static final int OLD_VIOLATIONS = 40;

  private final TimedQueue<Work> unwritten = new TimedQueue<>();
  private final @Nullable Connection database;

  ShopDatabase(Kind.Rows rows, Path folder) throws SQLException {
    boolean real = rows == Kind.Rows.IN_TABLES || rows == Kind.Rows.UNDER_AN_INVARIANT;
    database = real ? create(folder, rows == Kind.Rows.UNDER_AN_INVARIANT) : null;
  }

  private static Connection create(Path folder, boolean withOldViolations) throws SQLException {
    Connection database = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
    try (Statement sql = database.createStatement()) {
      sql.execute("PRAGMA synchronous = OFF");
      for (String table : new String[] {"invoices", "shadow_invoices"}) {
        sql.execute(
            "CREATE TABLE " + table + " (customer TEXT, number INT, cents INT, booked INT)");
        sql.execute("CREATE INDEX " + table + "_customer ON " + table + " (customer)");
      }
      sql.execute("CREATE INDEX misbooked ON invoices (customer) WHERE booked <> cents");
      // Legacy left these long ago, on keys that the candidate will get.
      for (int old = 1; withOldViolations && old <= OLD_VIOLATIONS; old++) {
        sql.execute("INSERT INTO invoices VALUES ('c%d', %d, 500, 0)".formatted(old, -old));
      }
    }
    database.setAutoCommit(false);
    return database;
  }

  void expect(Work work) {
    if (database != null && !work.rows.isEmpty()) {
      unwritten.add(work.endedAt(), work);
    }
  }

  /** Commits the rows of the work that has ended. */
  void writeUntil(long now) throws SQLException {
    if (database == null) {
      return;
    }
    try (PreparedStatement live =
            database.prepareStatement("INSERT INTO invoices VALUES (?, ?, ?, ?)");
        PreparedStatement shadow =
            database.prepareStatement("INSERT INTO shadow_invoices VALUES (?, ?, ?, ?)")) {
      for (Work work : unwritten.takeDue(now)) {
        insert(work.side == Side.SHADOW ? shadow : live, work);
      }
      live.executeBatch();
      shadow.executeBatch();
    }
    database.commit();
  }

  private static void insert(PreparedStatement insert, Work work) throws SQLException {
    for (long cents : work.rows) {
      insert.setString(1, work.order.key());
      insert.setInt(2, work.order.number());
      insert.setLong(3, cents);
      insert.setLong(4, work.misbooked ? 0 : cents);
      insert.addBatch();
    }
  }

  @Override
  public void close() throws SQLException {
    if (database != null) {
      database.close();
    }
  }
}
