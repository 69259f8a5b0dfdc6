package dev.turnout.brokers.sql.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.connections.Database.Dialect;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Inserts rows that have the same columns. */
public record RowWriter(SqlSession session, JobsTable table) {
  public static final SendResult NOT_TEXT =
      new SendResult.Unfit("its body is not UTF-8, and the payload column is text");

  /**
   * Returns the new rows' ids if the database generates them, and otherwise none. It avoids JDBC
   * batches: on MySQL each row waits for a lock anew, and rows autocommit after a deadlock.
   */
  public List<String> insert(List<Map<JobsColumn, @Nullable Object>> rows) throws SQLException {
    List<JobsColumn> columns = List.copyOf(rows.get(0).keySet());
    String start =
        "INSERT INTO %s (%s) VALUES "
            .formatted(
                table.sql(), columns.stream().map(table::sql).collect(Collectors.joining(", ")));
    String marks =
        columns.stream().map(this::placeholder).collect(Collectors.joining(",", "(", ")"));
    int most = Short.MAX_VALUE / columns.size();
    JobsColumn id = table.column(ColumnRole.ID);
    List<String> ids = new ArrayList<>();
    for (List<Map<JobsColumn, @Nullable Object>> some :
        StatementChunks.of(rows, most, row -> row)) {
      List<@Nullable Object> values = new ArrayList<>();
      some.forEach(row -> columns.forEach(column -> values.add(row.get(column))));
      ids.addAll(
          session.insert(
              start + String.join(",", Collections.nCopies(some.size(), marks)), values, id));
    }
    return id.isInteger() && ids.size() == rows.size() ? ids : List.of();
  }

  /** The SQL placeholder for a column. SQLite gets a payload as bytes, which need not be UTF-8. */
  String placeholder(JobsColumn column) {
    boolean text = table.plays(column, ColumnRole.PAYLOAD) && !column.isBinary();
    return text && session.dialect() == Dialect.SQLITE ? "CAST(? AS TEXT)" : "?";
  }

  /** Like {@link #payload}, but fails as the database does when it rejects a value. */
  public Object payloadOrReject(byte[] body) throws SQLException {
    try {
      return payload(body);
    } catch (CharacterCodingException e) {
      throw new SQLException("the payload is not UTF-8", "22021", e);
    }
  }

  /** What to bind for a payload. */
  public Object payload(byte[] body) throws CharacterCodingException {
    boolean raw =
        table.column(ColumnRole.PAYLOAD).isBinary() || session.dialect() == Dialect.SQLITE;
    return raw ? body : UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString();
  }
}
