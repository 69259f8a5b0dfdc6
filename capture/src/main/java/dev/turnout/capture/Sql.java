package dev.turnout.capture;

import static java.util.Objects.requireNonNullElse;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Statements with positional arguments, on one connection. */
public record Sql(Connection connection) {
  /** Reads the current row. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  public <T> List<T> list(String query, RowReader<T> reader, @Nullable Object... arguments)
      throws SQLException {
    try (PreparedStatement statement = prepare(query, arguments);
        ResultSet rows = statement.executeQuery()) {
      List<T> all = new ArrayList<>();
      while (rows.next()) {
        all.add(reader.read(rows));
      }
      return all;
    }
  }

  /** Zero for NULL, or for no row. */
  public long number(String query, @Nullable Object... arguments) throws SQLException {
    return list(query, row -> row.getLong(1), arguments).stream().findFirst().orElse(0L);
  }

  /** Empty for NULL. */
  public String text(String query, @Nullable Object... arguments) throws SQLException {
    return list(query, row -> requireNonNullElse(row.getString(1), ""), arguments).stream()
        .findFirst()
        .orElse("");
  }

  /** Sends a statement without rows, and a query of one text, in one round trip. For PostgreSQL. */
  public String textAfter(String first, String query, @Nullable Object... arguments)
      throws SQLException {
    try (PreparedStatement statement = prepare(first + "; " + query, arguments)) {
      statement.execute();
      statement.getMoreResults();
      try (ResultSet rows = statement.getResultSet()) {
        return rows.next() ? requireNonNullElse(rows.getString(1), "") : "";
      }
    }
  }

  public int update(String sql, @Nullable Object... arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments)) {
      statement.execute();
      return statement.getUpdateCount();
    }
  }

  /** Runs the text as it is, whatever question marks and braces it holds. */
  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  private PreparedStatement prepare(String sql, @Nullable Object... arguments) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
    return statement;
  }
}
