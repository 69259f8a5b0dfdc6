package dev.turnout.brokers.sql.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TableCatalog;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.client.TableErrors;
import dev.turnout.connections.Database;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latch in a table of its own, because the jobs table's columns and constraints are the
 * application's. The first write creates that table.
 */
public final class TableLatch implements LatchSlot {
  private static final String NAME = "turnout_latches";

  private final TableConnection connection;
  private final String jobs;
  private final String queue;
  private final String table;
  private final String quoted;
  private final Database.Dialect dialect;

  public TableLatch(TableSettings settings, TableConnection connection, String queue) {
    this.connection = connection;
    this.queue = queue;
    String qualified = settings.mapping().table();
    int nameAt = qualified.indexOf('.') + 1;
    jobs = qualified.substring(nameAt);
    table = qualified.substring(0, nameAt) + NAME;
    quoted = settings.database().quoteTable(table);
    dialect = settings.database().dialect();
  }

  @Override
  public @Nullable String read() {
    return connection.fileIsMissing()
        ? null
        : call(session -> exists(session) ? select(session) : Optional.<String>empty())
            .orElse(null);
  }

  private Optional<String> select(SqlSession session) throws SQLException {
    String sql = "SELECT latch FROM " + quoted + " WHERE jobs_table = ? AND queue = ?";
    return session.query(sql, List.of(jobs, queue), row -> row.getString(1)).stream().findAny();
  }

  @Override
  public void write(String text) {
    if (connection.fileIsMissing()) {
      throw new BrokerException(connection.missing());
    }
    call(
        session -> {
          if (!exists(session)) {
            session.execute(create());
          }
          return session.update(upsert("?, ?, ?"), List.of(jobs, queue, text));
        });
  }

  @Override
  public void check() {
    if (dialect != Database.Dialect.SQLITE && !call(this::mayWrite)) {
      throw denied(null);
    }
  }

  private boolean mayWrite(SqlSession session) throws SQLException {
    if (exists(session)) {
      var unused = select(session);
      session.execute("EXPLAIN " + upsert("'', '', ''"));
      return true;
    }
    if (dialect == Database.Dialect.POSTGRESQL) {
      String schema = table.substring(0, Math.max(0, table.indexOf('.')));
      String sql =
          "SELECT has_schema_privilege(COALESCE(NULLIF(?, ''), current_schema()), 'CREATE')";
      return session.query(sql, List.of(schema), row -> row.getBoolean(1)).get(0);
    }
    // Preparing a statement checks its privileges, and does not run it.
    session.update("PREPARE turnout_check FROM ?", List.of(create()));
    session.execute("DEALLOCATE PREPARE turnout_check");
    return true;
  }

  private boolean exists(SqlSession session) throws SQLException {
    return !TableCatalog.columns(session, table).isEmpty();
  }

  private String create() {
    return "CREATE TABLE IF NOT EXISTS %s (jobs_table VARCHAR(128) NOT NULL,".formatted(quoted)
        + " queue VARCHAR(255) NOT NULL, latch VARCHAR(255) NOT NULL,"
        + " PRIMARY KEY (jobs_table, queue))"
        + (dialect == Database.Dialect.MYSQL ? " CHARACTER SET utf8mb4" : "");
  }

  private String upsert(String values) {
    return "INSERT INTO %s (jobs_table, queue, latch) VALUES (%s)".formatted(quoted, values)
        + (dialect == Database.Dialect.MYSQL
            ? " ON DUPLICATE KEY UPDATE latch = VALUES(latch)"
            : " ON CONFLICT (jobs_table, queue) DO UPDATE SET latch = excluded.latch");
  }

  private <T> T call(SqlSession.Work<T> work) {
    try {
      return connection.call(work);
    } catch (BrokerException e) {
      throw e.getCause() instanceof SQLException cause && TableErrors.isDenied(cause)
          ? denied(cause)
          : e;
    }
  }

  private BrokerException denied(@Nullable SQLException cause) {
    return BrokerException.denied(
        "This user may not use the table %s; grant SELECT, INSERT and UPDATE on it, and CREATE until it exists."
            .formatted(table),
        cause);
  }
}
