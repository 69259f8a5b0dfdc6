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
  /** A name before a parenthesis may be a function that writes, unless it is one of these. */
  private static final Pattern CALL =
      Pattern.compile(
          "(?<![\\w$])(?!(SELECT|FROM|JOIN|ON|USING|WHERE|AND|OR|NOT|IN|EXISTS|ANY|ALL|AS|BY|HAVING|DISTINCT|UNION|VALUES"
              + "|WHEN|THEN|ELSE|OVER|FILTER|LIKE|BETWEEN|CAST|EXTRACT|count|sum|min|max|avg|coalesce|nullif"
              + "|lower|upper|trim|length|concat|replace|substring|abs|round|now|row_number|nextval)\\s*+\\()"
              + "[\\w$]++[\"`]?\\s*+\\(",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern WRITE =
      Pattern.compile(
          "\\s*+(INSERT|UPDATE|DELETE|MERGE|TRUNCATE|CREATE|ALTER|DROP)\\b",
          Pattern.CASE_INSENSITIVE);

  private final Commits commits;
  private final boolean postgres;

  /** The start of the open transaction, and then the application's own savepoints. */
  private final List<Mark> marks = new ArrayList<>();

  /** How many statements of the open transaction have written, and are not undone. */
  private int writes;

  private boolean wroteDirectly;

  SavepointConnection(Connection job, Commits commits, boolean autoCommit) throws SQLException {
    super(job, autoCommit);
    this.commits = commits;
    postgres = job.getMetaData().getDatabaseProductName().equals("PostgreSQL");
    if (!autoCommit) {
      begin();
    }
  }

  @Override
  @Nullable Object execute(String sql, Execution execution) throws Throwable {
    // The job's transaction cannot be made read-only for a while, so this stands in for PostgreSQL.
    if (postgres && readOnly && !autoCommit && WRITE.matcher(bare(sql)).lookingAt()) {
      throw new SQLException("A read-only transaction cannot write.", "25006");
    }
    // In PostgreSQL, even one statement that fails would end the job's transaction.
    if (!autoCommit || postgres) {
      begin();
    }
    if (!isQuery(sql) || CALL.matcher(bare(sql)).find()) {
      writes++;
      commits.writing(sql);
      if (!marks.isEmpty() && !isInnermost()) {
        // The inner transaction's rollback would undo this, as it would a commit.
        commits.add(true);
      }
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

  void beforeDirectWrite() throws SQLException {
    begin();
    writes++;
    wroteDirectly = true;
  }

  @Override
  void begin() throws SQLException {
    if (marks.isEmpty()) {
      marks.add(new Mark(null));
      commits.open.add(this);
    } else if (isInnermost()) {
      // A savepoint that was set inside another transaction would end with that.
      for (Mark mark : marks) {
        mark.catchUp();
      }
    }
  }

  private boolean isInnermost() {
    return equals(commits.open.peekLast());
  }

  private void end() {
    commits.open.remove(this);
    marks.clear();
    writes = 0;
    wroteDirectly = false;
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
    end();
    commits.onCommit.run();
  }

  @Override
  void rollback() throws SQLException {
    try {
      if (!marks.isEmpty()) {
        marks.get(0).undo();
        real.releaseSavepoint(marks.get(0).point);
      }
    } finally {
      end();
    }
  }

  @Override
  void close() throws SQLException {
    if (wroteDirectly) {
      // Nobody asked for that write to be undone, so it counts as a commit that is lost.
      commits.add(true);
    }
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
