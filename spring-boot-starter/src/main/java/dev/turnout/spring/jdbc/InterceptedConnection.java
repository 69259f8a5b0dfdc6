package dev.turnout.spring.jdbc;

import dev.turnout.spring.support.Proxies;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A connection whose transactions are not the real one's, and whose statements pass by a hook. */
abstract class InterceptedConnection {
  private static final Pattern COMMENT =
      Pattern.compile("--[^\\n]*+|/\\*.*?\\*/|'[^']*+'", Pattern.DOTALL);
  private static final Pattern QUERY =
      Pattern.compile("[\\s(]*+(SELECT|WITH|VALUES|SHOW)\\b", Pattern.CASE_INSENSITIVE);

  /** A query may still write: in a second statement, in a WITH, or in the function that it is. */
  private static final Pattern HIDDEN_WRITE =
      Pattern.compile(
          ";\\s*+\\S|\\b(INSERT|MERGE)\\s+INTO\\b|\\bDELETE\\s+FROM\\b|\\(\\s*+UPDATE\\b|\\)\\s*+UPDATE\\b",
          Pattern.CASE_INSENSITIVE);

  /** Runs the real statement. */
  interface Execution {
    @Nullable Object run() throws Throwable;
  }

  final Connection real;
  boolean autoCommit;
  boolean readOnly;
  private boolean closed;

  InterceptedConnection(Connection real, boolean autoCommit) {
    this.real = real;
    this.autoCommit = autoCommit;
  }

  /** {@code sql} is empty for a plain statement's batch. */
  abstract @Nullable Object execute(String sql, Execution execution) throws Throwable;

  abstract void commit() throws SQLException;

  abstract void rollback() throws SQLException;

  abstract void close() throws SQLException;

  abstract void setIsolation(int level) throws SQLException;

  /** Called when the application turns auto-commit off. */
  void begin() throws SQLException {}

  Savepoint setSavepoint(@Nullable String name) throws SQLException {
    return name == null ? real.setSavepoint() : real.setSavepoint(name);
  }

  void rollbackTo(Savepoint savepoint) throws SQLException {
    real.rollback(savepoint);
  }

  void release(Savepoint savepoint) throws SQLException {
    real.releaseSavepoint(savepoint);
  }

  static boolean isQuery(String sql) {
    String bare = bare(sql);
    return QUERY.matcher(bare).lookingAt() && !HIDDEN_WRITE.matcher(bare).find();
  }

  /** Without comments and texts. */
  static String bare(String sql) {
    return COMMENT.matcher(sql).replaceAll(" ");
  }

  final Connection proxy() {
    return Proxies.of(Connection.class, this, this::onConnection);
  }

  private @Nullable Object onConnection(Object proxy, Method method, Object[] arguments)
      throws Throwable {
    return switch (method.getName()) {
      case "isClosed" -> closed;
      case "getAutoCommit" -> autoCommit;
      case "isReadOnly" -> readOnly;
      case "isWrapperFor" -> ((Class<?>) arguments[0]).isInstance(proxy);
      case "unwrap" -> {
        if (!((Class<?>) arguments[0]).isInstance(proxy)) {
          throw new SQLException("Turnout does not hand out the driver's own connection.");
        }
        yield proxy;
      }
      case "setSavepoint" -> {
        requireOpen();
        yield setSavepoint(arguments.length == 0 ? null : (String) arguments[0]);
      }
      default -> control(method.getName(), arguments) ? null : forward(proxy, method, arguments);
    };
  }

  private void requireOpen() throws SQLException {
    if (closed) {
      throw new SQLException("The connection is closed.");
    }
  }

  /** False for a call that the real connection must get. */
  private boolean control(String method, Object[] arguments) throws SQLException {
    if (closed && method.equals("close")) {
      return true;
    }
    requireOpen();
    switch (method) {
      case "setAutoCommit" -> {
        if ((Boolean) arguments[0]) {
          commit();
        } else {
          begin();
        }
        autoCommit = (Boolean) arguments[0];
      }
      case "setReadOnly" -> readOnly = (Boolean) arguments[0];
      case "setTransactionIsolation" -> setIsolation((Integer) arguments[0]);
      case "commit" -> commit();
      case "rollback" -> {
        if (arguments.length > 0) {
          rollbackTo((Savepoint) arguments[0]);
        } else {
          rollback();
        }
      }
      case "close" -> {
        closed = true;
        close();
      }
      case "releaseSavepoint" -> release((Savepoint) arguments[0]);
      default -> {
        return false;
      }
    }
    return true;
  }

  private @Nullable Object forward(Object connection, Method method, Object[] arguments)
      throws Throwable {
    Object result = Proxies.call(real, method, arguments);
    if (!(result instanceof Statement)) {
      return result;
    }
    String prepared = sqlIn(arguments, "");
    return Proxies.of(
        method.getReturnType(),
        result,
        (statement, called, values) -> {
          if (called.getName().startsWith("execute")) {
            return execute(sqlIn(values, prepared), () -> Proxies.call(result, called, values));
          }
          return called.getName().equals("getConnection")
              ? connection
              : Proxies.call(result, called, values);
        });
  }

  private static String sqlIn(Object[] arguments, String otherwise) {
    return arguments.length > 0 && arguments[0] instanceof String sql ? sql : otherwise;
  }
}
