package dev.turnout.capture.session;

import dev.turnout.capture.NotComparable;
import dev.turnout.capture.Sql;
import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Calls the routines that {@code turnout capture install} puts into PostgreSQL and MySQL. */
record RoutineSession(Sql sql, Database.Dialect dialect, String route, String messageId)
    implements CaptureSession {
  @Override
  public boolean mark() throws SQLException {
    return !alone(unused -> sql.text("SELECT turnout_begin(?, ?)", route, messageId)).isEmpty();
  }

  @Override
  public void finish(String outcome, @Nullable String calls, @Nullable NotComparable problem)
      throws SQLException {
    alone(
        unused ->
            sql.update(
                "CALL turnout_finish(?, ?, ?, NULL)",
                outcome,
                calls,
                problem == null ? null : problem.label()));
  }

  /**
   * In the job's transaction, a rollback would undo the mark, and a read would age its snapshot.
   */
  private <T> T alone(JdbcPool.Work<T> work) throws SQLException {
    Connection connection = sql.connection();
    // Only PostgreSQL's driver switches modes without asking the server.
    boolean switches = dialect == Database.Dialect.POSTGRESQL;
    connection.setAutoCommit(switches);
    try {
      return work.run(connection);
    } finally {
      if (switches) {
        connection.setAutoCommit(false);
      } else {
        connection.commit();
      }
    }
  }

  @Override
  public void rewind() throws SQLException {
    sql.update("CALL turnout_rewind(?, ?)", route, messageId);
  }

  @Override
  public String changes() throws SQLException {
    return sql.text("SELECT turnout_changes()");
  }
}
