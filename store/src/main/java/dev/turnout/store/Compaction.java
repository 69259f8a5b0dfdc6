package dev.turnout.store;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import dev.failsafe.function.CheckedRunnable;
import dev.turnout.connections.Database;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;

/** Rewrites a store's files, since deleted rows stay readable in their free space. */
final class Compaction {
  private static final List<String> TABLES =
      List.of("blocks", "inert_copies", "parked", "checkpoints", "notes", "history");

  private static final RetryPolicy<Object> WHILE_BUSY =
      RetryPolicy.builder()
          .handle(Busy.class)
          .withDelay(Duration.ofMillis(50))
          .withMaxRetries(-1)
          .withMaxDuration(Duration.ofMinutes(1))
          .build();

  private static final class Busy extends SQLException {
    Busy(String reason) {
      super(reason);
    }
  }

  private Compaction() {}

  static void run(Database database) {
    StoreEngine engine = StoreEngine.of(database);
    // SQLite's timeout is the wait for a lock, and PostgreSQL's covers a whole table's rewriting.
    Duration timeout = engine == StoreEngine.SQLITE ? Duration.ofSeconds(5) : Duration.ofHours(6);
    try (Connection connection = engine.connect(database, timeout);
        Statement sql = connection.createStatement()) {
      if (engine == StoreEngine.SQLITE) {
        sqlite(sql);
      } else {
        postgresql(sql);
      }
    } catch (SQLException e) {
      throw new StoreException(
          "The store %s was not compacted, so its files may still hold what was erased: %s"
              .formatted(database, e.getMessage()),
          e);
    }
  }

  private static void sqlite(Statement sql) throws SQLException {
    sql.execute("VACUUM");
    retry(
        () -> {
          if (number(sql, "PRAGMA wal_checkpoint(TRUNCATE)") != 0) {
            throw new Busy("another program keeps reading its write-ahead log.");
          }
        });
  }

  private static void postgresql(Statement sql) throws SQLException {
    // VACUUM keeps the rows that an older transaction can still see.
    long erasedBy = number(sql, "SELECT txid_current() % 4294967296");
    String older =
        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND age(backend_xmin) > age('%d'::xid)"
            .formatted(erasedBy);
    retry(
        () -> {
          if (number(sql, older) > 0) {
            throw new Busy("an older transaction, such as a backup's, is still open.");
          }
        });
    for (String table : TABLES) {
      // Waiting in line for the lock would make the routers wait behind it.
      retry(
          () -> {
            sql.execute("VACUUM (FULL, ANALYZE, SKIP_LOCKED) " + table);
            SQLWarning skipped = sql.getWarnings();
            if (skipped != null) {
              throw new Busy(skipped.getMessage() + ".");
            }
          });
    }
  }

  private static long number(Statement sql, String query) throws SQLException {
    try (ResultSet row = sql.executeQuery(query)) {
      return row.next() ? row.getLong(1) : 0;
    }
  }

  private static void retry(CheckedRunnable step) throws SQLException {
    try {
      Failsafe.with(WHILE_BUSY).run(step);
    } catch (FailsafeException e) {
      throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
    }
  }
}
