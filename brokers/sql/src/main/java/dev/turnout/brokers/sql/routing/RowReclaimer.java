package dev.turnout.brokers.sql.routing;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsColumn;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.RowWriter;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.messages.MessageEdit;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves rows to another queue, clearing reservation and attempts but keeping the due time. */
record RowReclaimer(SqlSession session, JobsTable table, String queue) {
  LockedRows.Change change(Row row, @Nullable MessageEdit revision) throws SQLException {
    Map<JobsColumn, @Nullable Object> values = new HashMap<>();
    values.put(table.column(ColumnRole.QUEUE), queue);
    if (table.has(ColumnRole.RESERVED)) {
      values.put(table.column(ColumnRole.RESERVED), null);
    }
    if (table.has(ColumnRole.ATTEMPTS)) {
      values.put(table.column(ColumnRole.ATTEMPTS), 0);
    }
    RowMessage message = row.message();
    if (table.has(ColumnRole.DUE) && table.text(message, ColumnRole.RESERVED) != null) {
      values.put(table.column(ColumnRole.DUE), table.dueOnceReleased(message));
    }
    Set<String> spent = new HashSet<>(revision == null ? Set.of() : revision.removed());
    spent.add(FailureMarks.ATTEMPTS);
    if (spent.stream().anyMatch(message.headers()::containsKey)) {
      values.put(table.column(ColumnRole.HEADERS), message.headersWithout(spent));
    }
    if (revision != null && !Arrays.equals(revision.body(), message.body())) {
      values.put(
          table.column(ColumnRole.PAYLOAD),
          new RowWriter(session, table).payloadOrReject(revision.body()));
    }
    return new LockedRows.Change(row, values);
  }
}
