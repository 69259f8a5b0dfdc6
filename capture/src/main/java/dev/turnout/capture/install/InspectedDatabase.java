package dev.turnout.capture.install;

import dev.turnout.capture.CaptureException;
import dev.turnout.capture.Sql;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;

/** An open connection to production or the sandbox, with what was found there when it opened. */
record InspectedDatabase(Database database, Sql sql, DatabaseState state, DialectScript script)
    implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  static InspectedDatabase open(Database database) {
    if (database.dialect() == Database.Dialect.SQLITE
        && !Files.exists(Path.of(database.url().path()))) {
      throw new CaptureException("Capture cannot use " + database + ": there is no such file.");
    }
    Connection connection = null;
    try {
      connection = database.connectToPrimary(TIMEOUT, Map.of());
      Sql sql = new Sql(connection);
      return new InspectedDatabase(
          database,
          sql,
          DatabaseState.read(sql, database.dialect()),
          DialectScript.of(database, sql));
    } catch (SQLException e) {
      if (connection != null) {
        JdbcPool.discard(connection);
      }
      throw new CaptureException(database, e);
    }
  }

  SqlCatalog catalog() {
    return SqlCatalog.of(database.dialect());
  }

  <T> List<T> list(String query, Sql.RowReader<T> reader, Object... arguments) {
    try {
      return sql.list(query, reader, arguments);
    } catch (SQLException e) {
      throw new CaptureException(database, e);
    }
  }

  /** Two URLs can name one database, which a lock shows: only there is it contested. */
  boolean isSameAs(InspectedDatabase other) {
    if (database.equals(other.database) || database.dialect() == Database.Dialect.SQLITE) {
      return database.equals(other.database);
    }
    long name = ThreadLocalRandom.current().nextLong();
    try {
      sql.connection().setAutoCommit(false);
      sql.number(catalog().get("holdIdentity"), name);
      boolean same = other.sql.number(catalog().get("holdIdentity"), name) == 0;
      sql.connection().setAutoCommit(true);
      return same;
    } catch (SQLException e) {
      throw new CaptureException(database, e);
    }
  }

  /** On MySQL, those that performance_schema has seen, if it is on and may be read. */
  List<String> statementsThatSetInsertIds() {
    try {
      return database.dialect() == Database.Dialect.MYSQL
          ? sql.list(catalog().get("setInsertIds"), row -> row.getString(1))
          : List.of();
    } catch (SQLException forbidden) {
      return List.of();
    }
  }

  boolean hasTriggers(Table table, List<Table> captured) {
    return state.triggersOf(table).stream().filter(DatabaseState.Trigger::enabled).count()
        == script.triggers(table, captured).size();
  }

  /** Whether the table is as it was at the last install. */
  boolean isUnchanged(Table table) {
    return table.signature(catalog()).equals(state.signatures().get(table.name()));
  }

  /** Whether the journal has every column that the routines write. */
  boolean hasJournal() {
    try {
      sql.execute(
          "SELECT id, message, attempt, written_at, table_name, old_row, new_row, outcome, changes, last_change, problem, calls, key_hash, given FROM turnout_journal WHERE id = 0");
      return state.ownTables().contains("turnout_messages");
    } catch (SQLException broken) {
      return false;
    }
  }

  @Override
  public void close() {
    JdbcPool.discard(sql.connection());
  }
}
