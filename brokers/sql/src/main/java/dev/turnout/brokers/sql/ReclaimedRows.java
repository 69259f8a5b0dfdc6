package dev.turnout.brokers.sql;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.sql.RowReader.Row;
import dev.turnout.messages.Revision;
import java.nio.charset.CharacterCodingException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves rows to another queue, clearing reservation and attempts but keeping the due time. */
record ReclaimedRows(Session session, JobsTable table, String queue) {
  LockedRows.Change change(Row row, @Nullable Revision revision) throws SQLException {
    Map<Column, @Nullable Object> values = new HashMap<>();
    values.put(table.column(Role.QUEUE), queue);
    if (table.has(Role.RESERVED)) {
      values.put(table.column(Role.RESERVED), null);
    }
    if (table.has(Role.ATTEMPTS)) {
      values.put(table.column(Role.ATTEMPTS), 0);
    }
    RowMessage message = row.message();
    Set<String> spent = new HashSet<>(revision == null ? Set.of() : revision.removed());
    spent.add(FailureMarks.ATTEMPTS);
    if (spent.stream().anyMatch(message.headers()::containsKey)) {
      values.put(table.column(Role.HEADERS), message.headersWithout(spent));
    }
    if (revision != null && !Arrays.equals(revision.body(), message.body())) {
      try {
        values.put(
            table.column(Role.PAYLOAD), new RowWriter(session, table).payload(revision.body()));
      } catch (CharacterCodingException e) {
        throw new SQLException("the payload is not UTF-8", "22021", e);
      }
    }
    return new LockedRows.Change(row, values);
  }
}
