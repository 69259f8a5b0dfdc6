package dev.turnout.capture.session;

import dev.turnout.capture.NotComparable;
import dev.turnout.capture.Sql;
import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;

/** Calls the routines that {@code turnout capture install} puts into PostgreSQL and MySQL. */
final class RoutineSession implements CaptureSession {
  private static final String CHANGES = "SELECT turnout_changes()";

  private final Sql sql;
  private final Database.Dialect dialect;
  private final String route;
  private final String messageId;
  private String mark = "";

  RoutineSession(Sql sql, Database.Dialect dialect, String route, String messageId) {
    this.sql = sql;
    this.dialect = dialect;
    this.route = route;
    this.messageId = messageId;
  }

  @Override
  public boolean mark() throws SQLException {
    long pid = dialect == Database.Dialect.POSTGRESQL ? ServerProcess.of(sql.connection()) : 0;
    mark = alone(unused -> sql.text("SELECT turnout_begin(?, ?, ?)", route, messageId, pid));
    return !mark.isEmpty();
  }

  /** A class of its own, since a worker has PostgreSQL's driver only if it uses that. */
  private static final class ServerProcess {
    static long of(Connection connection) throws SQLException {
      return connection.unwrap(PGConnection.class).getBackendPID();
    }
  }

  @Override
  public void finish(String outcome, @Nullable String calls, @Nullable NotComparable problem)
      throws SQLException {
    alone(
        unused ->
            sql.update(
                "CALL turnout_finish(?, ?, ?, ?)",
                outcome,
                calls,
                problem == null ? null : problem.label(),
                mark));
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
  public void prepare() throws SQLException {
    sql.update("CALL turnout_prepare(?, ?)", route, messageId);
  }

  @Override
  public String rewind() throws SQLException {
    return changesAfter("CALL turnout_rewind(?, ?)", route, messageId);
  }

  @Override
  public String changes() throws SQLException {
    // The routine misses a constraint that only the job has deferred, or that is on another table.
    return dialect == Database.Dialect.POSTGRESQL
        ? changesAfter("SET CONSTRAINTS ALL IMMEDIATE")
        : sql.text(CHANGES);
  }

  /** The shadow holds locks meanwhile, and PostgreSQL's driver can save it a round trip. */
  private String changesAfter(String statement, Object... arguments) throws SQLException {
    if (dialect == Database.Dialect.POSTGRESQL) {
      return sql.textAfter(statement, CHANGES, arguments);
    }
    sql.update(statement, arguments);
    return sql.text(CHANGES);
  }
}
