package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.sql.TableMapping;
import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one call at a time on a table, each on a connection from a shared pool. Thread-safe. */
public final class TableConnection implements AutoCloseable {

  public interface TableWork<T> {
    T run(SqlSession session, JobsTable table) throws SQLException;
  }

  private final Database database;
  private final TableMapping mapping;
  private final ConnectionPurpose purpose;
  private @Nullable SqlSession session;
  private @Nullable JobsTable table;

  public TableConnection(Database database, TableMapping mapping, ConnectionPurpose purpose) {
    this.purpose = purpose;
    this.database = database;
    this.mapping = mapping;
  }

  /** Whether the SQLite file is absent. Callers check first, as connecting would create it. */
  public boolean fileIsMissing() {
    return database.dialect() == Dialect.SQLITE && !Files.exists(Path.of(database.url().path()));
  }

  public synchronized <T> T call(SqlSession.Work<T> work) {
    try {
      // A nested call reuses the connection, or callers could exhaust the pool and deadlock.
      return session != null
          ? work.run(session)
          : purpose.join(database, mapping.table(), this).use(connection -> on(connection, work));
    } catch (SQLException e) {
      table = null;
      throw TableErrors.explain(database, e);
    }
  }

  private <T> T on(Connection connection, SqlSession.Work<T> work) throws SQLException {
    session = new SqlSession(database, connection);
    try {
      return work.run(session);
    } finally {
      session = null;
    }
  }

  /** The table's columns are read once, and again after a failure. */
  public synchronized <T> T onTable(TableWork<T> work) {
    if (fileIsMissing()) {
      throw new BrokerException(missing());
    }
    return call(
        open -> {
          if (table == null) {
            List<JobsColumn> columns = TableCatalog.columns(open, mapping.table());
            if (columns.isEmpty()) {
              throw new BrokerException(missing());
            }
            table = new JobsTable(database, mapping, columns);
          }
          return work.run(open, table);
        });
  }

  public String missing() {
    return "There is no table " + mapping.table() + " in " + database + ".";
  }

  @Override
  public synchronized void close() {
    table = null;
    purpose.leave(database, mapping.table(), this);
  }
}
