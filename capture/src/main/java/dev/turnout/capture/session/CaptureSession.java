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
        ? new SqliteSession(
            new Sql(connection), database, route, Tokens.ofMessage(route, messageId))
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

  /** Does the part of a rewind that takes no locks. Without this call, the rewind does it. */
  default void prepare() throws SQLException {}

  /**
   * Makes the rows as the live side's attempt found them, in the connection's transaction.
   *
   * @return the {@link #changes} of a shadow that does nothing
   */
  String rewind() throws SQLException;

  /**
   * The JSON for the outcome's {@code changes}: both sides', or why there are none. Call it last,
   * since it checks the constraints that wait for a commit.
   */
  String changes() throws SQLException;
}
