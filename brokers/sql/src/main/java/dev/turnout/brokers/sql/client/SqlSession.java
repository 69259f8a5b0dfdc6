package dev.turnout.brokers.sql.client;

import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** An open connection. Outside {@link #transaction}, each statement commits by itself. */
public record SqlSession(Database database, Connection connection) {
  static final Duration TIMEOUT = Duration.ofSeconds(15);

  /** The timeout of a write. Left to the socket's timeout, a stuck one would keep rows locked. */
  private static final int STATEMENT_SECONDS = 8;

  public interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  public interface Work<T> {
    T run(SqlSession session) throws SQLException;
  }

  static Connection connect(Database database) throws SQLException {
    Map<String, String> properties =
        switch (database.dialect()) {
          // An update of many rows would write its undo log to a file. Each checkpoint waits for
          // the disk twice, and by default one follows every few batches.
          case SQLITE -> Map.of("temp_store", "MEMORY", "wal_autocheckpoint", "4000");
          // Text is bound to columns of any type.
          case POSTGRESQL -> Map.of("stringtype", "unspecified");
          // READ COMMITTED takes no gap locks, which would hold up producers. MySQL 8 would
          // otherwise report a table's next id from a day-old cache.
          case MYSQL ->
              Map.of(
                  "transactionIsolation",
                  "READ-COMMITTED",
                  "tinyInt1isBit",
                  "false",
                  "returnMultiValuesGeneratedIds",
                  "true",
                  "initSql",
                  "SET time_zone = '+00:00', innodb_lock_wait_timeout = 5"
                      + " /*!80003 , information_schema_stats_expiry = 0 */");
        };
    return database.connectToPrimary(TIMEOUT, properties);
  }

  public Dialect dialect() {
    return database.dialect();
  }

  public <T> List<T> query(
      String sql, List<? extends @Nullable Object> arguments, RowMapper<T> mapper)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, arguments);
      return all(statement.executeQuery(), mapper);
    }
  }

  /** The one value of an aggregate; zero for null. */
  public long number(String sql) throws SQLException {
    return query(sql, List.of(), row -> row.getLong(1)).get(0);
  }

  public long count(JobsTable table, SqlCondition where) throws SQLException {
    String sql = "SELECT count(*) FROM " + table.sql() + " WHERE " + where.sql();
    return query(sql, where.arguments(), row -> row.getLong(1)).get(0);
  }

  public int update(String sql, List<? extends @Nullable Object> arguments) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      return change(statement, arguments);
    }
  }

  /** Gives the values that the database has put into the new rows' id column. */
  List<String> insert(String sql, List<? extends @Nullable Object> arguments, JobsColumn id)
      throws SQLException {
    if (dialect() == Dialect.SQLITE) {
      // SQLite's driver gives only the last id. RETURNING is unordered, but ids rise row by row.
      String returning = sql + " RETURNING " + database.quote(id.name());
      List<Long> ids = query(returning, arguments, row -> row.getLong(1));
      return ids.stream().sorted().map(String::valueOf).toList();
    }
    try (PreparedStatement statement = connection.prepareStatement(sql, new String[] {id.name()})) {
      change(statement, arguments);
      return all(statement.getGeneratedKeys(), key -> key.getString(1));
    }
  }

  private int change(PreparedStatement statement, List<? extends @Nullable Object> arguments)
      throws SQLException {
    // PostgreSQL's limit is set with the transaction, and SQLite waits only for its one lock.
    if (dialect() == Dialect.MYSQL) {
      statement.setQueryTimeout(STATEMENT_SECONDS);
    }
    bind(statement, arguments);
    return statement.executeUpdate();
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  public <T> T transaction(Work<T> work) throws SQLException {
    execute(
        switch (dialect()) {
          case SQLITE -> "BEGIN IMMEDIATE";
          case POSTGRESQL ->
              "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '5s';"
                  + " SET LOCAL statement_timeout = '%ss';".formatted(STATEMENT_SECONDS)
                  + " SET LOCAL idle_in_transaction_session_timeout = '30s'";
          case MYSQL -> "START TRANSACTION";
        });
    try {
      T result = work.run(this);
      execute("COMMIT");
      return result;
    } catch (SQLException | RuntimeException e) {
      try {
        execute("ROLLBACK");
      } catch (SQLException lost) {
        e.addSuppressed(lost);
      }
      throw e;
    }
  }

  private static <T> List<T> all(ResultSet rows, RowMapper<T> mapper) throws SQLException {
    try (rows) {
      List<T> mapped = new ArrayList<>();
      while (rows.next()) {
        mapped.add(mapper.map(rows));
      }
      return mapped;
    }
  }

  private static void bind(PreparedStatement statement, List<? extends @Nullable Object> arguments)
      throws SQLException {
    int index = 1;
    for (Object argument : arguments) {
      statement.setObject(index++, argument);
    }
  }

  /** As many parameters as there are values, for an {@code IN} or {@code VALUES} list. */
  public static String placeholders(int count) {
    return "(" + "?,".repeat(count - 1) + "?)";
  }
}
