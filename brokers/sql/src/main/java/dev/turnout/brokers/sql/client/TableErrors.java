package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;

/** Classifies a database's errors, and turns them into {@link BrokerException}s. */
public final class TableErrors {
  private static final Set<Integer> SQLITE_BUSY = Set.of(5, 6);
  private static final Set<Integer> SQLITE_TOO_BIG_OR_CONSTRAINT = Set.of(18, 19, 20);
  private static final Set<Integer> MYSQL_NO_SUCH_DATABASE = Set.of(1044, 1049);

  /**
   * A bad value, no default, no partition for the row, or a failed check. Their state says nothing.
   */
  private static final Set<Integer> MYSQL_REJECTED = Set.of(1265, 1364, 1366, 1526, 3819);

  private static final Set<Integer> MYSQL_DENIED = Set.of(1142, 1143);
  private static final int MYSQL_LOCK_TIMEOUT = 1205;

  /** MariaDB times a statement itself. On MySQL the driver interrupts it. */
  private static final Set<Integer> MYSQL_STATEMENT_TIMEOUT = Set.of(1969, 1317);

  private TableErrors() {}

  static BrokerException explain(Database database, SQLException e) {
    if (state(e).startsWith("28")) {
      return BrokerException.needsOperator(
          database + " refused the login; check the user and password.", e);
    }
    if (state(e).equals("3D000") || MYSQL_NO_SUCH_DATABASE.contains(e.getErrorCode())) {
      return BrokerException.needsOperator(
          database + " does not exist, or this user may not open it.", e);
    }
    String verb = isConnection(e) ? "Cannot reach " : "Cannot use ";
    return new BrokerException(verb + database + ": " + reason(e) + ".", e);
  }

  public static boolean isConnection(SQLException e) {
    return state(e).startsWith("08") || state(e).startsWith("57P");
  }

  public static boolean isDenied(SQLException e) {
    return state(e).equals("42501") || MYSQL_DENIED.contains(e.getErrorCode());
  }

  /** A deadlock or a lock that was not free in time. Nothing was changed. */
  public static boolean isContention(Dialect dialect, SQLException e) {
    return switch (dialect) {
      case SQLITE -> SQLITE_BUSY.contains(e.getErrorCode());
      case POSTGRESQL -> Set.of("40001", "40P01", "55P03").contains(state(e));
      case MYSQL -> state(e).equals("40001") || e.getErrorCode() == MYSQL_LOCK_TIMEOUT;
    };
  }

  /** The server gave up on a statement. Nothing was changed. */
  static boolean isTimeout(SQLException e) {
    return state(e).equals("57014") || MYSQL_STATEMENT_TIMEOUT.contains(e.getErrorCode());
  }

  /** A constraint or trigger turned a row down. Nothing was changed. */
  static boolean isRejection(Dialect dialect, SQLException e) {
    return dialect == Dialect.SQLITE
        ? SQLITE_TOO_BIG_OR_CONSTRAINT.contains(e.getErrorCode())
        : state(e).matches("(22|23|45|P0).*") || MYSQL_REJECTED.contains(e.getErrorCode());
  }

  /** Only the first line of the server's message, because later lines quote the row. */
  public static String reason(SQLException e) {
    return String.valueOf(e.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceFirst("^(ERROR: |FATAL: |\\(conn=\\d+\\) )", "")
        .replaceFirst("Duplicate entry '.*' for", "duplicate entry for")
        .replaceFirst("(\\. .*|\\.)$", "");
  }

  private static String state(SQLException e) {
    return Objects.requireNonNullElse(e.getSQLState(), "");
  }
}
