package dev.turnout.worker.database;

import static java.util.Objects.requireNonNull;

import dev.turnout.capture.LockConflicts;
import dev.turnout.connections.Database;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The connection that a handler sees. Neither it nor anything reached from it can end the
 * transaction: a shadow would write for real, and a live job would count as done when half done.
 */
final class ConnectionGuard {
  /** The JDBC types from which a handler could reach the real connection. */
  private static final Set<Class<?>> WRAPPED =
      Set.of(
          Statement.class,
          PreparedStatement.class,
          CallableStatement.class,
          ResultSet.class,
          DatabaseMetaData.class);

  private static final Pattern TAKES_SQL = Pattern.compile("prepare.*|execute.*|addBatch");

  /** What must happen before a statement takes the transaction's first lock. */
  interface BeforeLocking {
    void run() throws SQLException;
  }

  private final Database.Dialect dialect;
  private final Connection guarded;
  private volatile @Nullable Statement latest;
  private volatile boolean shut;
  private volatile boolean sawError;
  private volatile boolean sawRollback;
  private volatile boolean sawConflict;
  private volatile @Nullable BeforeLocking beforeLocking;

  ConnectionGuard(Connection connection, Database.Dialect dialect) {
    this.dialect = dialect;
    guarded = (Connection) wrap(connection, Connection.class);
  }

  Connection connection() {
    return guarded;
  }

  boolean sawRollback() {
    return sawRollback;
  }

  /** Whether a statement has failed on another session's locks, even if the handler caught that. */
  boolean sawConflict() {
    return sawConflict;
  }

  void beforeLocking(BeforeLocking action) {
    beforeLocking = action;
  }

  /** Runs the action, if that has not happened yet. */
  void expectLocks() throws SQLException {
    BeforeLocking action = beforeLocking;
    beforeLocking = null;
    if (action != null) {
      action.run();
    }
  }

  boolean sawError() {
    return sawError;
  }

  /**
   * Makes every later call fail, so a thread that kept the connection cannot affect another job.
   */
  void shut() {
    shut = true;
  }

  void cancel() throws SQLException {
    Statement statement = latest;
    if (statement != null && !statement.isClosed()) {
      statement.cancel();
    }
  }

  private Object wrap(Object target, Class<?> type) {
    return Proxy.newProxyInstance(
        ConnectionGuard.class.getClassLoader(),
        new Class<?>[] {type},
        (proxy, method, arguments) ->
            invoke(target, proxy, method, arguments == null ? new Object[0] : arguments));
  }

  private @Nullable Object invoke(Object target, Object proxy, Method method, Object[] arguments)
      throws Throwable {
    String name = method.getName();
    if (method.getDeclaringClass() == Object.class) {
      return name.equals("equals") ? (Object) (proxy == arguments[0]) : method.invoke(target);
    }
    if (name.equals("close") && (shut || target instanceof Connection)) {
      return null;
    }
    if (shut) {
      throw new SQLException("The job has ended or timed out, and its transaction with it.");
    }
    switch (name) {
      case "commit", "setAutoCommit" -> {
        return null;
      }
      case "getConnection" -> {
        return guarded;
      }
      case "isWrapperFor" -> {
        return false;
      }
      case "unwrap", "abort" ->
          throw new SQLException("A job's connection allows no " + name + ".");
      case "rollback" -> {
        if (arguments.length == 0) {
          shut = true;
          sawRollback = true;
          throw noRollback();
        }
      }
      default -> inspect(target, name, arguments);
    }
    try {
      Object result = method.invoke(target, arguments);
      Class<?> type = method.getReturnType();
      if (type == Statement.class && result instanceof PreparedStatement) {
        // Hibernate casts a result set's statement to what it prepared.
        type =
            result instanceof CallableStatement ? CallableStatement.class : PreparedStatement.class;
      }
      return result != null && WRAPPED.contains(type) ? wrap(result, type) : result;
    } catch (InvocationTargetException e) {
      sawError = true;
      sawConflict |= LockConflicts.isConflict(requireNonNull(e.getCause()));
      throw requireNonNull(e.getCause());
    }
  }

  static SQLException noRollback() {
    return new SQLException("Throw from the handler to roll back, or use a savepoint.");
  }

  private void inspect(Object target, String name, Object[] arguments) throws SQLException {
    if (target instanceof Statement statement && name.startsWith("execute")) {
      latest = statement;
    }
    if (arguments.length == 0
        || !(arguments[0] instanceof String sql)
        || !TAKES_SQL.matcher(name).matches()) {
      return;
    }
    if (TransactionStatements.endsTransaction(sql, dialect)) {
      // If the handler tried a ROLLBACK, its earlier writes must not be committed.
      sawRollback |= TransactionStatements.rollsBack(sql, dialect);
      throw new SQLException("That statement would end the job's transaction.");
    }
    if (beforeLocking != null && TransactionStatements.mayLock(sql, dialect)) {
      expectLocks();
    }
  }
}
