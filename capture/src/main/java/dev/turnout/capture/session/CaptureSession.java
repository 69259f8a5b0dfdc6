package dev.turnout.capture.session;

import dev.turnout.capture.NotComparable;
import dev.turnout.capture.Sql;
import dev.turnout.capture.Tokens;
import dev.turnout.connections.Database;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * One attempt's use of capture, on the job's own connection, which does not auto-commit. A live
 * attempt calls {@link #mark}, {@link #beforeCommit} and {@link #finish}. A shadow's calls {@link
 * #rewind} and {@link #changes}, and rolls back.
 */
public interface CaptureSession {
  static CaptureSession of(
      Connection connection, Database database, String route, String messageId) {
    return database.dialect() == Database.Dialect.SQLITE
        ? new SqliteSession(new Sql(connection), database, route, Tokens.of(route, messageId))
        : new RoutineSession(new Sql(connection), database.dialect(), route, messageId);
  }

  /** Call before the transaction's first statement. False if the message is not to be recorded. */
  boolean mark() throws SQLException;

  default void beforeCommit() throws SQLException {}

  /**
   * Ends a marked attempt, after its transaction.
   *
   * @param calls its HTTP calls, as JSON
   */
  void finish(String outcome, @Nullable String calls, @Nullable NotComparable problem)
      throws SQLException;

  /** Begins a transaction in which the rows are as the live side's attempt found them. */
  void rewind() throws SQLException;

  /** The JSON for the outcome's {@code changes}: both sides' so far, or why there are none. */
  String changes() throws SQLException;
}
