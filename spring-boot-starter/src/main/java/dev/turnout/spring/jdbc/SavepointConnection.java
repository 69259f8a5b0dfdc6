package dev.turnout.spring.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The job's connection, as if it were one of the application's own. Each of its transactions is a
 * savepoint, so any transaction manager works unchanged, and nothing is final until the job
 * commits.
 */
final class SavepointConnection extends InterceptedConnection {
  /** A SELECT that calls a function and names no table is usually there to write. */
  private static final Pattern CALL =
      Pattern.compile(
          "\\s*+SELECT\\s++(\\*\\s++FROM\\s++)?(?!nextval\\b)[\\w.]++\\s*+\\((?!.*\\bFROM\\b)",
          Pattern.CASE_INSENSITIVE | Pattern.DOTALL);

  private final Commits commits;
  private final boolean errorEndsTransaction;
  private @Nullable Savepoint start;
  private int commitsAtStart;
  private boolean wrote;

  SavepointConnection(Connection job, Commits commits, boolean autoCommit) throws SQLException {
    super(job, autoCommit);
    this.commits = commits;
    errorEndsTransaction = job.getMetaData().getDatabaseProductName().equals("PostgreSQL");
  }

  @Override
  @Nullable Object execute(String sql, Execution execution) throws Throwable {
    if (!autoCommit || errorEndsTransaction) {
      begin();
    }
    wrote |= !isQuery(sql) || CALL.matcher(sql).lookingAt();
    if (!autoCommit) {
      return execution.run();
    }
    Object result;
    try {
      result = execution.run();
    } catch (SQLException e) {
      try {
        rollback();
      } catch (SQLException another) {
        e.addSuppressed(another);
      }
      throw e;
    }
    commit();
    return result;
  }

  @Override
  void begin() throws SQLException {
    if (start == null || canStartLater()) {
      start = real.setSavepoint();
      commitsAtStart = commits.count();
    }
  }

  /**
   * With nothing to undo yet, a rollback need not reach back past what others have committed since.
   */
  private boolean canStartLater() {
    return !wrote && commitsAtStart != commits.count();
  }

  @Override
  void commit() throws SQLException {
    if (start != null) {
      real.releaseSavepoint(start);
    }
    if (wrote) {
      commits.add();
    }
    start = null;
    wrote = false;
  }

  @Override
  void rollback() throws SQLException {
    Savepoint target = canStartLater() ? null : start;
    start = null;
    wrote = false;
    if (target != null) {
      commits.rolledBackTo(commitsAtStart);
      real.rollback(target);
      real.releaseSavepoint(target);
    }
  }

  @Override
  void close() throws SQLException {
    rollback();
  }

  @Override
  void setIsolation(int level) throws SQLException {
    if (level > real.getTransactionIsolation()) {
      throw new SQLException(
          "The job's transaction has begun with a weaker isolation level. Set the level in the options of turnout.database.");
    }
  }
}
