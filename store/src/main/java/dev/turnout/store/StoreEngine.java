package dev.turnout.store;

import dev.turnout.common.PrivateFiles;
import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.stream.Stream;

/** The SQL and settings that differ between a SQLite store and a PostgreSQL store. */
enum StoreEngine {
  SQLITE(
      "INTEGER PRIMARY KEY AUTOINCREMENT",
      "BLOB",
      "SELECT count(*) FROM sqlite_master WHERE name = 'turnout_schema'",
      "SELECT mark_at FROM clock",
      1) {
    @Override
    Instant time(ResultSet clockRow, InstantSource machine) {
      return machine.instant();
    }

    @Override
    Connection connect(Database database, Duration timeout) throws SQLException {
      try {
        Path file = PrivateFiles.create(Path.of(database.url().path())).toRealPath();
        // SQLite gives a new log and its index the mode of the main file.
        Stream.of("", "-wal", "-shm").forEach(end -> PrivateFiles.restrict(Path.of(file + end)));
      } catch (IOException e) {
        throw new SQLException("its file or folder cannot be created", e);
      }
      // IMMEDIATE, because a transaction that starts by reading cannot wait for the write lock.
      return database.connect(
          timeout,
          Map.of(
              "transaction_mode", "IMMEDIATE",
              "synchronous", "FULL",
              "page_size", "16384",
              "journal_size_limit", "67108864",
              "jdbc.get_generated_keys", "false"));
    }

    @Override
    <T> T withinLimits(Connection connection, Duration timeout, JdbcPool.Work<T> work)
        throws SQLException {
      return work.run(connection);
    }
  },

  POSTGRESQL(
      "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
      "BYTEA",
      "SELECT count(*) FROM pg_tables WHERE tablename = 'turnout_schema' AND schemaname = current_schema()",
      "SELECT mark_at, (extract(epoch FROM clock_timestamp()) * 1000000)::bigint AS micros FROM clock",
      4) {
    @Override
    Instant time(ResultSet clockRow, InstantSource machine) throws SQLException {
      return Instant.EPOCH.plus(clockRow.getLong("micros"), ChronoUnit.MICROS);
    }

    @Override
    Connection connect(Database database, Duration timeout) throws SQLException {
      // With error detail on, a failed batch would put its values, including payloads, in the log.
      return database.connectToPrimary(
          timeout.plusSeconds(1),
          Map.of("reWriteBatchedInserts", "true", "logServerErrorDetail", "false"));
    }

    @Override
    <T> T withinLimits(Connection connection, Duration timeout, JdbcPool.Work<T> work)
        throws SQLException {
      // Behind a pooler, settings last only for a transaction. The idle timeout releases the locks
      // of a router that freezes inside one.
      connection.setAutoCommit(false);
      try (Statement limits = connection.createStatement()) {
        limits.execute(
            "SET LOCAL statement_timeout = %s; SET LOCAL idle_in_transaction_session_timeout = %s"
                .formatted(timeout.toMillis(), timeout.toMillis() / 2));
      }
      T result = work.run(connection);
      connection.setAutoCommit(true);
      return result;
    }
  };

  final String idType;
  final String bytesType;
  final String schemaExists;
  final String clockQuery;

  /** How many transactions one process has open at most. */
  final int writers;

  StoreEngine(
      String idType, String bytesType, String schemaExists, String clockQuery, int writers) {
    this.idType = idType;
    this.bytesType = bytesType;
    this.schemaExists = schemaExists;
    this.clockQuery = clockQuery;
    this.writers = writers;
  }

  static StoreEngine of(Database database) {
    return valueOf(database.dialect().name());
  }

  /** What the database's own clock says, given the answer to {@link #clockQuery}. */
  abstract Instant time(ResultSet clockRow, InstantSource machine) throws SQLException;

  abstract Connection connect(Database database, Duration timeout) throws SQLException;

  /**
   * Runs work whose statements the database ends after the timeout. If the work has a transaction,
   * that must be its last part. After a failure the connection must be closed.
   */
  abstract <T> T withinLimits(Connection connection, Duration timeout, JdbcPool.Work<T> work)
      throws SQLException;
}
