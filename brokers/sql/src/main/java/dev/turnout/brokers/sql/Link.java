package dev.turnout.brokers.sql;

import dev.turnout.brokers.BrokerException;
import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs one call at a time on a table, each on a connection from a shared pool. Thread-safe. */
final class Link implements AutoCloseable {

  interface TableWork<T> {
    T run(Session session, JobsTable table) throws SQLException;
  }

  private final Database database;
  private final Mapping mapping;
  private final Purpose purpose;
  private @Nullable Session session;
  private @Nullable JobsTable table;

  Link(Database database, Mapping mapping, Purpose purpose) {
    this.purpose = purpose;
    this.database = database;
    this.mapping = mapping;
  }

  /** Whether the SQLite file is absent. Callers check first, as connecting would create it. */
  boolean fileIsMissing() {
    return database.dialect() == Dialect.SQLITE && !Files.exists(Path.of(database.url().path()));
  }

  synchronized <T> T call(Session.Work<T> work) {
    try {
      // A nested call reuses the connection, or callers could exhaust the pool and deadlock.
      return session != null
          ? work.run(session)
          : purpose.join(database, mapping.table(), this).use(connection -> on(connection, work));
    } catch (SQLException e) {
      table = null;
      throw Failures.explain(database, e);
    }
  }

  private <T> T on(Connection connection, Session.Work<T> work) throws SQLException {
    session = new Session(database, connection);
    try {
      return work.run(session);
    } finally {
      session = null;
    }
  }

  /** The table's columns are read once, and again after a failure. */
  synchronized <T> T onTable(TableWork<T> work) {
    if (fileIsMissing()) {
      throw new BrokerException(missing());
    }
    return call(
        open -> {
          if (table == null) {
            List<Column> columns = Catalog.columns(open, mapping.table());
            if (columns.isEmpty()) {
              throw new BrokerException(missing());
            }
            table = new JobsTable(database, mapping, columns);
          }
          return work.run(open, table);
        });
  }

  String missing() {
    return "There is no table " + mapping.table() + " in " + database + ".";
  }

  @Override
  public synchronized void close() {
    table = null;
    purpose.leave(database, mapping.table(), this);
  }
}
