package dev.turnout.brokers.sql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.common.HeapBudget;
import dev.turnout.connections.Database;
import dev.turnout.messages.MessageLimits;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads rows in the order of their ids, within a bound in bytes. */
public final class RowReader {
  /** Larger payloads are left out of the first query and read by a second, while there is room. */
  private static final int INLINE_BYTES = 16 * 1024;

  private static final int BATCH_BYTES = 8 * 1024 * 1024;

  /**
   * A row and its id.
   *
   * @param id as the driver binds it
   * @param label the id as text, which can be compared
   */
  public record Row(Object id, String label, RowMessage message, long payloadBytes) {}

  private final int inlineBytes = Math.max(256, HeapBudget.bound(INLINE_BYTES));
  private final SqlSession session;
  private final JobsTable table;
  private final List<JobsColumn> others;
  private final boolean[] binary;
  private final boolean integerId;
  private final boolean binaryId;
  private final boolean sqlite;
  private final int idIndex;
  private final @Nullable String headersColumn;
  private final @Nullable String attemptsColumn;

  public RowReader(SqlSession session, JobsTable table) {
    this.session = session;
    this.table = table;
    others = table.columns().stream().filter(c -> !table.plays(c, ColumnRole.PAYLOAD)).toList();
    binary = new boolean[others.size()];
    for (int i = 0; i < binary.length; i++) {
      binary[i] = others.get(i).isBinary();
    }
    integerId = table.column(ColumnRole.ID).isInteger();
    binaryId = table.column(ColumnRole.ID).isBinary();
    sqlite = session.dialect() == Database.Dialect.SQLITE;
    idIndex = others.indexOf(table.column(ColumnRole.ID));
    headersColumn = name(table, ColumnRole.HEADERS);
    attemptsColumn = name(table, ColumnRole.ATTEMPTS);
  }

  /** Reads whole rows. If any match, it returns at least one, however large. */
  public List<Row> read(SqlCondition where, int limit) throws SQLException {
    return read(where, limit, "", Long.MAX_VALUE);
  }

  /**
   * Like {@link #readUpToLimit}, inside a transaction. It passes over rows that others have locked.
   */
  public List<Row> readAndLock(SqlCondition where, int limit) throws SQLException {
    return read(where, limit, LockedRows.skipLocked(session), MessageLimits.BODY_BYTES);
  }

  /** For rows that are only moved or counted: a payload too large to read is not fetched. */
  public List<Row> readUpToLimit(SqlCondition where, int limit) throws SQLException {
    return read(where, limit, "", MessageLimits.BODY_BYTES);
  }

  private List<Row> read(SqlCondition where, int limit, String locking, long largest)
      throws SQLException {
    String payload = payload();
    String length = "octet_length(" + payload + ")";
    String sql =
        "SELECT %s, %s, CASE WHEN %s <= %s THEN %s END, %s FROM %s WHERE %s ORDER BY 1 LIMIT %s"
            .formatted(
                table.sql(ColumnRole.ID),
                length,
                length,
                inlineBytes,
                payload,
                others.stream().map(table::sql).collect(Collectors.joining(", ")),
                table.sql(),
                where.sql(),
                limit);
    List<Row> rows = new ArrayList<>();
    long bytes = 0;
    for (Row row : session.query(sql + locking, where.arguments(), this::row)) {
      bytes += row.payloadBytes();
      if (bytes > HeapBudget.bound(BATCH_BYTES) && !rows.isEmpty()) {
        break;
      }
      rows.add(row);
    }
    return withLargePayloads(rows, largest);
  }

  /** A JSON column is read as text: PostgreSQL's has no length, and MySQL's gives no bytes. */
  private String payload() {
    String column = table.sql(ColumnRole.PAYLOAD);
    if (!table.column(ColumnRole.PAYLOAD).type().startsWith("json")) {
      return column;
    }
    return switch (session.dialect()) {
      case POSTGRESQL -> column + "::text";
      case MYSQL -> "CAST(" + column + " AS CHAR CHARACTER SET utf8mb4)";
      case SQLITE -> column;
    };
  }

  /** Fetches the payloads that the first query left out, and drops rows deleted since then. */
  private List<Row> withLargePayloads(List<Row> rows, long largest) throws SQLException {
    List<Object> ids =
        rows.stream()
            .filter(row -> row.payloadBytes() > inlineBytes && row.payloadBytes() <= largest)
            .map(Row::id)
            .toList();
    Map<String, byte[]> bodies = new HashMap<>();
    if (!ids.isEmpty()) {
      String sql =
          "SELECT %s, %s FROM %s WHERE %s"
              .formatted(table.sql(ColumnRole.ID), payload(), table.sql(), table.idIn(ids.size()));
      session
          .query(sql, ids, found -> Map.entry(label(found), bytes(found, 2)))
          .forEach(found -> bodies.put(found.getKey(), found.getValue()));
    }
    List<Row> whole = new ArrayList<>(rows.size());
    for (Row row : rows) {
      byte[] body = bodies.get(row.label());
      if (row.payloadBytes() <= inlineBytes) {
        whole.add(row);
      } else if (row.payloadBytes() > largest) {
        whole.add(new Row(row.id(), row.label(), row.message().oversized(), row.payloadBytes()));
      } else if (body != null) {
        whole.add(new Row(row.id(), row.label(), row.message().withBody(body), body.length));
      }
    }
    return whole;
  }

  /**
   * Gives each of these rows to the visitor, as {@link #readUpToLimit} reads it.
   *
   * @return false when some had been deleted
   */
  public boolean visit(Collection<Long> wanted, Consumer<Row> visitor) throws SQLException {
    TreeSet<Long> ids = new TreeSet<>(wanted);
    boolean all = true;
    while (!ids.isEmpty()) {
      List<Long> some = ids.stream().limit(LockedRows.MOST_ROWS).toList();
      List<Row> rows =
          readUpToLimit(new SqlCondition(table.idIn(some.size()), List.copyOf(some)), some.size());
      for (Row row : rows) {
        ids.remove((Long) row.id());
        visitor.accept(row);
      }
      if (rows.isEmpty()) {
        some.forEach(ids::remove);
        all = false;
      }
    }
    return all;
  }

  /** The highest id of the rows that match, as the driver binds it; none when no row does. */
  public List<Object> highestId(SqlCondition where) throws SQLException {
    return session.query(
        "SELECT %s FROM %s WHERE %s ORDER BY 1 DESC LIMIT 1"
            .formatted(table.sql(ColumnRole.ID), table.sql(), where.sql()),
        where.arguments(),
        row -> id(row, label(row)));
  }

  Object id(ResultSet row, String label) throws SQLException {
    return integerId ? (Object) row.getLong(1) : binaryId ? bytes(row, 1) : label;
  }

  /** The id in the first column, as text. */
  String label(ResultSet row) throws SQLException {
    String label = binaryId ? HexFormat.of().formatHex(bytes(row, 1)) : text(row, 1);
    if (label == null) {
      throw BrokerException.needsOperator(
          "A row of " + table.name() + " has no id; set `id` under `table` to the primary key.",
          null);
    }
    return label;
  }

  /** SQLite's driver makes a direct buffer for each string, which costs more than the row. */
  private @Nullable String text(ResultSet row, int index) throws SQLException {
    if (!sqlite) {
      return row.getString(index);
    }
    byte[] bytes = row.getBytes(index);
    return bytes == null ? null : new String(bytes, UTF_8);
  }

  static byte[] bytes(ResultSet row, int index) throws SQLException {
    return Objects.requireNonNullElse(row.getBytes(index), new byte[0]);
  }

  private Row row(ResultSet row) throws SQLException {
    String label = label(row);
    Object id = id(row, label);
    Map<String, String> texts = new LinkedHashMap<>();
    Map<String, byte[]> binaries = new HashMap<>();
    for (int i = 0; i < binary.length; i++) {
      int index = 4 + i;
      if (binary[i]) {
        putUnlessNull(binaries, others.get(i), row.getBytes(index));
      } else {
        putUnlessNull(texts, others.get(i), i == idIndex ? label : text(row, index));
      }
    }
    RowMessage message =
        new RowMessage(
            bytes(row, 3), new RowMessage.Values(texts, binaries, headersColumn, attemptsColumn));
    return new Row(id, label, message, row.getLong(2));
  }

  private static <T> void putUnlessNull(
      Map<String, T> values, JobsColumn column, @Nullable T value) {
    if (value != null) {
      values.put(column.name(), value);
    }
  }

  private static @Nullable String name(JobsTable table, ColumnRole role) {
    return table.has(role) ? table.column(role).name() : null;
  }
}
