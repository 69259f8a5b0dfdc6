package dev.turnout.worker.database;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.connections.Database;
import dev.turnout.worker.payload.JobRefusal;
import dev.turnout.worker.payload.PayloadBinder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** The table of finished jobs, by which a live worker skips repeats. A shadow has none. */
public final class ProcessedMessages {
  private static final int MOST_DELETED = 1000;
  private static final DateTimeFormatter TIMESTAMP =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneOffset.UTC);

  private final String table;
  private final String index;
  private final boolean mysql;

  /** PostgreSQL compares no text with a time, and a connection may send strings as text. */
  private final String time;

  public ProcessedMessages(Database database, String name) {
    table = database.quoteTable(name);
    index = database.quote(name.replace('.', '_') + "_by_age");
    mysql = database.dialect() == Database.Dialect.MYSQL;
    time = database.dialect() == Database.Dialect.POSTGRESQL ? "CAST(? AS timestamp)" : "?";
  }

  /** Creates the table only when it cannot be read, so that a role without that right can work. */
  public void prepare(Connection connection) throws SQLException {
    try {
      check(connection);
    } catch (SQLException absent) {
      // MySQL's text ignores case and trailing spaces, and would take two ids for one.
      String text = mysql ? "VARBINARY(255) NOT NULL" : "VARCHAR(255) NOT NULL";
      try (Statement create = connection.createStatement()) {
        create.execute(
            ("CREATE TABLE IF NOT EXISTS %s (message_id %s, handler %2$s, payload_hash CHAR(64),"
                    + " processed_at TIMESTAMP NOT NULL DEFAULT CURRENT_TIMESTAMP,"
                    + " PRIMARY KEY (message_id, handler)%s")
                .formatted(table, text, mysql ? ", INDEX (processed_at)) ENGINE=InnoDB" : ")"));
        if (!mysql) {
          create.execute(
              "CREATE INDEX IF NOT EXISTS %s ON %s (processed_at)".formatted(index, table));
        }
      } catch (SQLException e) {
        // Another worker may have created it at the same moment.
        try {
          check(connection);
        } catch (SQLException still) {
          throw e;
        }
      }
      check(connection);
    }
  }

  private void check(Connection connection) throws SQLException {
    try (Statement select = connection.createStatement()) {
      select.execute("SELECT message_id, handler, payload_hash FROM " + table + " WHERE 1 = 0");
    }
  }

  /**
   * Adds the job's row, waiting for any other transaction that is adding it.
   *
   * @return false when the job was already done
   */
  boolean add(Connection connection, JobIdentity job, byte[] payload) throws SQLException {
    String hash = JobIdentity.sha256(PayloadBinder.canonical(payload));
    String sql =
        "INSERT %sINTO %s (message_id, handler, payload_hash) VALUES (?, ?, ?)%s"
            .formatted(
                mysql ? "IGNORE " : "",
                table,
                mysql ? "" : " ON CONFLICT (message_id, handler) DO NOTHING");
    if (JobRows.execute(connection, sql, Arrays.asList(job.messageId(), job.handler(), hash))
        == 1) {
      return true;
    }
    String earlier =
        hashOf(connection, job)
            .orElseThrow(() -> new SQLException(table + " neither takes nor holds the job's row."));
    if (!earlier.isEmpty() && !earlier.equals(hash)) {
      throw new JobRefusal(
          "ReusedMessageId",
          "Another payload was processed under this message id; set `id` to a field that is unique"
              + " to each message.");
    }
    return false;
  }

  /**
   * Deletes and commits a batch of one worker's old rows. By key, since MySQL would lock a range,
   * and with it the jobs that run.
   *
   * @return whether there may be more
   */
  boolean deleteSome(Connection connection, String worker, Instant before) throws SQLException {
    String prefix = JobIdentity.of("", worker, null).handler();
    try (PreparedStatement select =
            connection.prepareStatement(
                "SELECT message_id, handler FROM %s WHERE processed_at < %s AND substr(handler, 1, %s) = ? LIMIT %s"
                    .formatted(table, time, prefix.length(), MOST_DELETED));
        PreparedStatement delete =
            connection.prepareStatement(
                "DELETE FROM " + table + " WHERE message_id = ? AND handler = ?")) {
      select.setString(1, TIMESTAMP.format(before));
      select.setString(2, prefix);
      try (ResultSet rows = select.executeQuery()) {
        while (rows.next()) {
          delete.setString(1, rows.getString(1));
          delete.setString(2, rows.getString(2));
          delete.addBatch();
        }
      }
      // SQLite refuses a write in a transaction that has read since before another's commit.
      connection.commit();
      boolean any = Arrays.stream(delete.executeBatch()).anyMatch(count -> count != 0);
      connection.commit();
      return any;
    }
  }

  /** The payload hash in the job's row, if there is a row. It is "" in a row that PHP wrote. */
  Optional<String> hashOf(Connection connection, JobIdentity job) throws SQLException {
    try (PreparedStatement select =
        connection.prepareStatement(
            "SELECT payload_hash FROM " + table + " WHERE message_id = ? AND handler = ?")) {
      select.setString(1, job.messageId());
      select.setString(2, job.handler());
      try (ResultSet row = select.executeQuery()) {
        return row.next()
            ? Optional.of(requireNonNullElse(row.getString(1), ""))
            : Optional.empty();
      }
    }
  }
}
