package dev.turnout.brokers.sql.routing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowReader;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.common.Json;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Marks a table's shadow queues, with one row for each in a queue that nobody reads. */
public record ShadowMarkRows(SqlSession session, JobsTable table) {
  public static final String QUEUE = "turnout:shadows";

  boolean areAllowed() {
    return table.column(ColumnRole.QUEUE).takesAnyText(session.dialect());
  }

  /** As {@link dev.turnout.brokers.intake.Intake#shadowMark}. */
  public Optional<String> find(String shadow) throws SQLException {
    if (!areAllowed()) {
      return Optional.empty();
    }
    String name = Json.write(shadow);
    for (Row row :
        new RowReader(session, table).readUpToLimit(table.inQueue(QUEUE), LockedRows.MOST_ROWS)) {
      // A JSON column changes the spaces around it.
      if (new String(row.message().body(), UTF_8).contains(name)) {
        return Optional.of("row %s of %s, in queue %s".formatted(row.label(), table.name(), QUEUE));
      }
    }
    return Optional.empty();
  }

  /** The mark rows to try in turn: a plain one, then one with a copy's required columns. */
  static List<Message> forms(String shadow, Message copy) {
    byte[] payload = Json.write(List.of(shadow)).getBytes(UTF_8);
    Message plain = new PlainMessage(payload, Map.of(), Map.of());
    return copy instanceof RowMessage row ? List.of(plain, row.withBody(payload)) : List.of(plain);
  }
}
