package dev.turnout.store;

import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs statements on one connection. Instants are stored as epoch milliseconds, sides by label. */
public final class StoreStatements {
  public interface Row<T> {
    T read(ResultSet row) throws SQLException;
  }

  private final Connection connection;
  private final StoreEngine engine;
  private final Clock clock;

  StoreStatements(Connection connection, StoreEngine engine, Clock clock) {
    this.clock = clock;
    this.connection = connection;
    this.engine = engine;
  }

  <T> T inTransaction(StoreConnections.Work<T> work) throws SQLException {
    connection.setAutoCommit(false);
    T result = work.run(this);
    // This commits. commit() would take SQLite's write lock again at once.
    connection.setAutoCommit(true);
    return result;
  }

  /** Takes a named lock until the transaction ends. SQLite needs none, as it has one writer. */
  public void lock(String name) throws SQLException {
    if (engine == StoreEngine.POSTGRESQL) {
      list("SELECT pg_advisory_xact_lock(hashtext(?))", row -> true, "turnout " + name);
    }
  }

  /** The current time by the store's clock. */
  public Instant now() {
    return Instant.ofEpochMilli(clock.millis());
  }

  public int update(String sql, @Nullable Object... values) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      return statement.executeUpdate();
    }
  }

  public <T> void batch(String sql, Collection<T> items, Function<T, @Nullable Object[]> values)
      throws SQLException {
    if (items.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (T item : items) {
        bind(statement, values.apply(item));
        statement.addBatch();
      }
      statement.executeBatch();
    }
  }

  public <T> List<T> list(String sql, Row<T> reader, @Nullable Object... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      bind(statement, values);
      try (ResultSet rows = statement.executeQuery()) {
        List<T> result = new ArrayList<>();
        while (rows.next()) {
          result.add(reader.read(rows));
        }
        return result;
      }
    }
  }

  public <T> Optional<T> first(String sql, Row<T> reader, @Nullable Object... values)
      throws SQLException {
    return list(sql, reader, values).stream().findFirst();
  }

  /** The first column of the first row; zero when that is null or there is no row. */
  public long number(String sql, @Nullable Object... values) throws SQLException {
    return first(sql, row -> row.getLong(1), values).orElse(0L);
  }

  public static @Nullable Object[] values(@Nullable Object... values) {
    return values;
  }

  public static Instant instant(ResultSet row, String column) throws SQLException {
    return Instant.ofEpochMilli(row.getLong(column));
  }

  public static @Nullable Long nullableLong(ResultSet row, String column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? null : value;
  }

  public static BigDecimal decimal(ResultSet row, String column) throws SQLException {
    return new BigDecimal(row.getString(column));
  }

  public static Side side(ResultSet row) throws SQLException {
    return Side.valueOf(row.getString("side").toUpperCase(Locale.ROOT));
  }

  private static void bind(PreparedStatement statement, @Nullable Object[] values)
      throws SQLException {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value instanceof Instant instant) {
        statement.setLong(i + 1, instant.toEpochMilli());
      } else if (value instanceof Side side) {
        statement.setString(i + 1, side.label());
      } else if (value instanceof BigDecimal decimal) {
        statement.setString(i + 1, decimal.toPlainString());
      } else if (value instanceof String text) {
        // PostgreSQL refuses NUL in text, and a message's key or id can hold anything.
        statement.setString(i + 1, text.replace('\0', '\uFFFD'));
      } else {
        statement.setObject(i + 1, value);
      }
    }
  }
}
