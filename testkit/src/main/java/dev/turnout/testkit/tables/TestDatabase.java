package dev.turnout.testkit.tables;

import dev.turnout.testkit.Scratch;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One database of a test, reached without any of Turnout's code.
 *
 * @param name for SQLite, the file
 * @param server null for SQLite
 */
public record TestDatabase(Kind kind, String name, @Nullable DatabaseServer server) {
  /** For tests that run on each kind. */
  public enum Kind {
    SQLITE,
    POSTGRESQL,
    MARIADB;

    /** A new, empty database, on this JVM's shared server. */
    public TestDatabase create() {
      return switch (this) {
        case SQLITE -> sqlite();
        case POSTGRESQL -> PostgresServer.shared().newDatabase();
        case MARIADB -> MariaDbServer.shared().newDatabase();
      };
    }
  }

  private static TestDatabase sqlite() {
    String file = Scratch.folder("sqlite").resolve("test.db").toString();
    TestDatabase database = new TestDatabase(Kind.SQLITE, file, null);
    database.execute("PRAGMA journal_mode = WAL");
    return database;
  }

  /** As a configuration names it, with the password. */
  public String url() {
    if (server == null) {
      return "sqlite:" + name;
    }
    return "%s://%s:%s@127.0.0.1:%s/%s"
        .formatted(
            kind == Kind.POSTGRESQL ? "postgresql" : "mysql",
            DatabaseServer.USER,
            DatabaseServer.PASSWORD,
            server.port(),
            name);
  }

  public Connection connect() throws SQLException {
    if (server == null) {
      return DriverManager.getConnection(
          "jdbc:sqlite:" + name + "?busy_timeout=60000&transaction_mode=IMMEDIATE");
    }
    String options =
        kind == Kind.POSTGRESQL ? "?stringtype=unspecified" : "?allowPublicKeyRetrieval=true";
    return DriverManager.getConnection(
        "jdbc:%s://127.0.0.1:%s/%s%s"
            .formatted(kind.name().toLowerCase(Locale.ROOT), server.port(), name, options),
        DatabaseServer.USER,
        DatabaseServer.PASSWORD);
  }

  /** Runs one statement on a connection of its own. */
  public void execute(String sql, @Nullable Object... arguments) {
    query(sql, arguments);
  }

  /** Each row's values as text; no rows for a statement that gives none. */
  public List<List<@Nullable String>> query(String sql, @Nullable Object... arguments) {
    try (Connection connection = connect()) {
      return query(connection, sql, arguments);
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
  }

  public static List<List<@Nullable String>> query(
      Connection connection, String sql, @Nullable Object... arguments) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < arguments.length; i++) {
        statement.setObject(i + 1, arguments[i]);
      }
      List<List<@Nullable String>> rows = new ArrayList<>();
      if (statement.execute()) {
        try (ResultSet result = statement.getResultSet()) {
          while (result.next()) {
            List<@Nullable String> row = new ArrayList<>();
            for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
              row.add(result.getString(i));
            }
            rows.add(row);
          }
        }
      }
      return rows;
    }
  }

  /** The first value of each row. */
  public List<String> column(String sql, @Nullable Object... arguments) {
    return query(sql, arguments).stream().map(row -> String.valueOf(row.get(0))).toList();
  }

  /** The declaration of a primary key that the database counts out. */
  public String serialKey() {
    return switch (kind) {
      case SQLITE -> "INTEGER PRIMARY KEY AUTOINCREMENT";
      case POSTGRESQL -> "BIGSERIAL PRIMARY KEY";
      case MARIADB -> "BIGINT UNSIGNED AUTO_INCREMENT PRIMARY KEY";
    };
  }

  /** The type of a time without a zone. */
  public String wallClock() {
    return kind == Kind.POSTGRESQL ? "TIMESTAMP(0)" : "DATETIME";
  }

  public String longText() {
    return kind == Kind.MARIADB ? "LONGTEXT" : "TEXT";
  }
}
