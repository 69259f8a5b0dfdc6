package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.sql.TableMapping;
import dev.turnout.common.SharedResources;
import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import dev.turnout.connections.JdbcPool;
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

  private record PoolKey(Database database, String table, ConnectionPurpose purpose) {}

  private static final SharedResources<PoolKey, JdbcPool> POOLS =
      new SharedResources<>(Integer.MAX_VALUE, JdbcPool::close);

  private final Database database;
  private final TableMapping mapping;
  private final ConnectionPurpose purpose;
  private @Nullable JdbcPool pool;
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
      return session != null ? work.run(session) : pool().use(connection -> on(connection, work));
    } catch (SQLException e) {
      table = null;
      throw TableErrors.explain(database, e);
    }
  }

  private JdbcPool pool() {
    if (pool == null) {
      pool =
          POOLS.join(
              new PoolKey(database, mapping.table(), purpose),
              this,
              () ->
                  new JdbcPool(
                      purpose.connections, SqlSession.TIMEOUT, () -> SqlSession.connect(database)));
    }
    return pool;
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

  /** Like {@link #onTable}, in one transaction. */
  public <T> T inTransaction(TableWork<T> work) {
    return onTable((open, table) -> open.transaction(same -> work.run(same, table)));
  }

  public String missing() {
    return "There is no table " + mapping.table() + " in " + database + ".";
  }

  @Override
  public synchronized void close() {
    table = null;
    pool = null;
    POOLS.leave(this);
  }
}
