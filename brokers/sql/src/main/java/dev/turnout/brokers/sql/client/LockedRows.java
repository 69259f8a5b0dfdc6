package dev.turnout.brokers.sql.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.connections.Database;
import dev.turnout.messages.MessageLimits;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Locks and changes rows that were read earlier, if they still match. Use it in a transaction. */
public record LockedRows(SqlSession session, JobsTable table) {
  /** From 1,000 values, MariaDB turns an IN list into a join, which may lock other rows too. */
  public static final int MOST_ROWS = 999;

  /** New values for some columns of one row. */
  public record Change(Row row, Map<JobsColumn, @Nullable Object> values) {}

  /** Locks the rows that no one else has locked, and gives those that meet the condition. */
  public List<Row> lock(List<Row> wanted, SqlCondition condition) throws SQLException {
    return lock(wanted, condition, skipLocked(session));
  }

  /** The same, but it waits for rows that are locked. */
  public List<Row> waitFor(List<Row> wanted, SqlCondition condition) throws SQLException {
    List<Row> found = new ArrayList<>();
    for (List<Row> some : StatementChunks.of(wanted, MOST_ROWS)) {
      found.addAll(lock(some, condition, skipLocked(session).replace(" SKIP LOCKED", "")));
    }
    return found;
  }

  private List<Row> lock(List<Row> wanted, SqlCondition condition, String locking)
      throws SQLException {
    boolean reusesIds = table.reusesIds();
    SqlCondition byId = byId(wanted);
    // SQLite's write lock already covers the rows, and nearly always a count shows all still match.
    if (locking.isEmpty()
        && !reusesIds
        && session.count(table, byId.and(condition.sql(), condition.arguments().toArray()))
            == wanted.size()) {
      return wanted;
    }
    // Only the ids are in WHERE: with more, MySQL may scan and lock the whole queue's index.
    String sql =
        "SELECT %s, %s%s FROM %s WHERE %s%s"
            .formatted(
                table.sql(ColumnRole.ID),
                condition.sql(),
                reusesIds
                    ? ", CASE WHEN octet_length(%1$s) <= %2$s THEN %1$s END"
                        .formatted(table.sql(ColumnRole.PAYLOAD), MessageLimits.BODY_BYTES)
                    : "",
                table.sql(),
                byId.sql(),
                locking);
    List<Object> arguments = new ArrayList<>(condition.arguments());
    arguments.addAll(byId.arguments());
    Map<String, Row> byLabel = new HashMap<>();
    wanted.forEach(row -> byLabel.put(row.label(), row));
    RowReader reader = new RowReader(session, table);
    Set<String> ours = new HashSet<>();
    session.query(
        sql,
        arguments,
        found -> {
          Row row = byLabel.get(reader.label(found));
          return row != null
              && found.getBoolean(2)
              && (!reusesIds
                  || Arrays.equals(
                      RowReader.bytes(found, 3),
                      row.message().copyable() ? row.message().body() : new byte[0]))
              && ours.add(row.label());
        });
    return wanted.stream().filter(row -> ours.contains(row.label())).toList();
  }

  /** Integer ids are written into the SQL text, which costs far less than binding each. */
  private SqlCondition byId(List<Row> rows) {
    if (!table.column(ColumnRole.ID).isInteger()) {
      return new SqlCondition(table.idIn(rows.size()), rows.stream().map(Row::id).toList());
    }
    StringBuilder sql = new StringBuilder(table.sql(ColumnRole.ID)).append(" IN (");
    for (Row row : rows) {
      sql.append((long) (Long) row.id()).append(',');
    }
    sql.setCharAt(sql.length() - 1, ')');
    return new SqlCondition(sql.toString(), List.of());
  }

  /** SQLite needs no clause: its transactions here hold the only write lock. */
  public static String skipLocked(SqlSession session) {
    return session.dialect() == Database.Dialect.SQLITE ? "" : " FOR UPDATE SKIP LOCKED";
  }

  /** Gives all the rows the same values. */
  public void update(List<Row> rows, Map<JobsColumn, @Nullable Object> values) throws SQLException {
    for (List<Row> some : StatementChunks.of(rows, MOST_ROWS)) {
      updateTogether(some.stream().map(row -> new Change(row, values)).toList());
    }
  }

  /** Rows in which the same columns change share a statement, whatever their values. */
  public void update(List<Change> changes) throws SQLException {
    for (List<Change> alike :
        changes.stream().collect(Collectors.groupingBy(one -> one.values().keySet())).values()) {
      for (List<Change> some : StatementChunks.of(alike, MOST_ROWS, Change::values)) {
        updateTogether(some);
      }
    }
  }

  private void updateTogether(List<Change> changes) throws SQLException {
    StringJoiner statement = new StringJoiner(", ", "UPDATE " + table.sql() + " SET ", "");
    List<@Nullable Object> arguments = new ArrayList<>();
    for (JobsColumn column : changes.get(0).values().keySet()) {
      statement.add(table.sql(column) + " = " + newValue(column, changes, arguments));
    }
    change(statement.toString(), arguments, changes.stream().map(Change::row).toList());
  }

  /** The SQL expression for the column's new values. Adds its parameters to {@code arguments}. */
  private String newValue(
      JobsColumn column, List<Change> changes, List<@Nullable Object> arguments) {
    String mark = new RowWriter(session, table).placeholder(column);
    Object first = changes.get(0).values().get(column);
    if (changes.stream().allMatch(one -> Objects.deepEquals(one.values().get(column), first))) {
      arguments.add(first);
      return mark;
    }
    // PostgreSQL takes the type of all branches from the ELSE, if the others are given as text.
    boolean postgres = session.dialect() == Database.Dialect.POSTGRESQL;
    for (Change one : changes) {
      Object value = one.values().get(column);
      arguments.add(one.row().id());
      arguments.add(postgres && value instanceof Number ? value.toString() : value);
    }
    return "CASE "
        + table.sql(ColumnRole.ID)
        + (" WHEN ? THEN " + mark).repeat(changes.size())
        + (postgres ? " ELSE " + table.sql(column) : "")
        + " END";
  }

  /** Returns the number of rows deleted. */
  public int delete(List<Row> rows) throws SQLException {
    for (List<Row> some : StatementChunks.of(rows, MOST_ROWS)) {
      change("DELETE FROM " + table.sql(), new ArrayList<>(), some);
    }
    return rows.size();
  }

  private void change(String statement, List<@Nullable Object> arguments, List<Row> rows)
      throws SQLException {

    long distinct = rows.stream().map(Row::label).distinct().count();
    SqlCondition byId = byId(rows);
    arguments.addAll(byId.arguments());
    int changed = session.update(statement + " WHERE " + byId.sql(), arguments);
    if (changed != rows.size() || distinct != rows.size()) {
      throw BrokerException.needsOperator(
          "Changing rows of %s by %s did not change one row each, so it was undone;"
                  .formatted(table.name(), table.column(ColumnRole.ID).name())
              + " set `id` under `table` to the primary key.",
          null);
    }
  }
}
