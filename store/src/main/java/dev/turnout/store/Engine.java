package dev.turnout.store;

import dev.turnout.connections.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/** All that differs between the two databases that a store can be. */
enum Engine {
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
    Connection connect(Database database, Duration timeout) throws SQLException, IOException {
      Path folder = Path.of(database.url().path()).getParent();
      if (folder != null && !Files.isDirectory(folder)) {
        Files.createDirectories(folder);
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
      // A replica that freezes inside a transaction must not keep its locks from the others.
      String options =
          "-c statement_timeout=%d -c idle_in_transaction_session_timeout=%d"
              .formatted(timeout.toMillis(), timeout.toMillis() / 2);
      // With error detail, a failed batch's text would bring its values, payloads too, into the
      // log.
      return database.connect(
          timeout.plusSeconds(1),
          Map.of(
              "options",
              options,
              "reWriteBatchedInserts",
              "true",
              "logServerErrorDetail",
              "false"));
    }
  };

  final String idType;
  final String bytesType;
  final String schemaExists;
  final String clockQuery;

  /** How many transactions one process has open at most. */
  final int writers;

  Engine(String idType, String bytesType, String schemaExists, String clockQuery, int writers) {
    this.idType = idType;
    this.bytesType = bytesType;
    this.schemaExists = schemaExists;
    this.clockQuery = clockQuery;
    this.writers = writers;
  }

  static Engine of(Database database) {
    return valueOf(database.dialect().name());
  }

  /** What the database's own clock says, given the answer to {@link #clockQuery}. */
  abstract Instant time(ResultSet clockRow, InstantSource machine) throws SQLException;

  abstract Connection connect(Database database, Duration timeout) throws SQLException, IOException;
}
