package dev.turnout.spring.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.ArrayList;
import java.util.List;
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

  /** The start of the open transaction, and then the application's own savepoints. */
  private final List<Mark> marks = new ArrayList<>();

  /** How many statements of the open transaction have written, and are not undone. */
  private int writes;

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
    if (!isQuery(sql) || CALL.matcher(sql).lookingAt()) {
      writes++;
    }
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

  private void begin() throws SQLException {
    if (marks.isEmpty()) {
      marks.add(new Mark(null));
    }
    for (Mark mark : marks) {
      mark.catchUp();
    }
  }

  @Override
  Savepoint setSavepoint(@Nullable String name) throws SQLException {
    begin();
    Mark mark = new Mark(name);
    marks.add(mark);
    return mark;
  }

  @Override
  void rollbackTo(Savepoint savepoint) throws SQLException {
    int index = indexOf(savepoint);
    marks.subList(index + 1, marks.size()).clear();
    marks.get(index).undo();
  }

  @Override
  void release(Savepoint savepoint) throws SQLException {
    int index = indexOf(savepoint);
    Mark mark = marks.get(index);
    marks.subList(index, marks.size()).clear();
    real.releaseSavepoint(mark.point);
  }

  private int indexOf(Savepoint savepoint) throws SQLException {
    int index = marks.indexOf(savepoint);
    if (index < 0) {
      throw new SQLException("The savepoint is not one of the open transaction.", "3B001");
    }
    return index;
  }

  @Override
  void commit() throws SQLException {
    if (!marks.isEmpty()) {
      // The marks stay if this fails, for the rollback that follows.
      real.releaseSavepoint(marks.get(0).point);
    }
    commits.add(writes > 0);
    marks.clear();
    writes = 0;
  }

  @Override
  void rollback() throws SQLException {
    if (!marks.isEmpty()) {
      Mark start = marks.get(0);
      marks.clear();
      start.undo();
      real.releaseSavepoint(start.point);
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

  /**
   * A point that the application can roll back to. The database never gets its name, since all of a
   * job's transactions share one connection and may use the same names.
   */
  private final class Mark implements Savepoint {
    private final @Nullable String name;
    private final int writesBefore = writes;
    private int commitsBefore = commits.count();
    private Savepoint point;

    Mark(@Nullable String name) throws SQLException {
      this.name = name;
      point = real.setSavepoint();
    }

    /**
     * With nothing to undo yet, a rollback need not reach back past what others have committed
     * since.
     */
    private boolean isBehind() {
      return writesBefore == writes && commitsBefore != commits.count();
    }

    void catchUp() throws SQLException {
      if (isBehind()) {
        point = real.setSavepoint();
        commitsBefore = commits.count();
      }
    }

    void undo() throws SQLException {
      if (!isBehind()) {
        writes = writesBefore;
        commits.rolledBackTo(commitsBefore);
        real.rollback(point);
      }
    }

    @Override
    public int getSavepointId() throws SQLException {
      return point.getSavepointId();
    }

    @Override
    public String getSavepointName() throws SQLException {
      return name == null ? point.getSavepointName() : name;
    }
  }
}
