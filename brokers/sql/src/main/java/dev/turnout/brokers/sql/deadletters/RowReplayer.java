package dev.turnout.brokers.sql.deadletters;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsColumn;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.RowWriter;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TimeColumn;
import dev.turnout.brokers.sql.deadletters.DeadLetterRows.ReplayableRow;
import java.nio.charset.CharacterCodingException;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Moves dead letters back into a live queue of their own table, inside a transaction. */
public record RowReplayer(SqlSession session, JobsTable table, String queue, Instant now) {
  /** Returns one result per letter. All letters must come from one pass over one queue. */
  public List<SendResult> of(List<ReplayableRow> letters) throws SQLException {
    if (letters.isEmpty()) {
      return List.of();
    }
    LockedRows locked = new LockedRows(session, table);
    List<Row> wanted = letters.stream().map(ReplayableRow::dead).toList();
    Set<String> ours = new HashSet<>();
    locked.lock(wanted, letters.get(0).home().where(table)).forEach(row -> ours.add(row.label()));

    List<SendResult> results = new ArrayList<>();
    List<LockedRows.Change> changes = new ArrayList<>();
    for (ReplayableRow letter : letters) {
      letter.moved().set(true);
      if (!ours.remove(letter.dead().label())) {
        results.add(SendResult.GONE);
        continue;
      }
      try {
        changes.add(new LockedRows.Change(letter.dead(), values(letter)));
        results.add(new SendResult.Confirmed(letter.dead().label()));
      } catch (CharacterCodingException e) {
        results.add(RowWriter.NOT_TEXT);
      }
    }
    locked.update(changes);
    return results;
  }

  private Map<JobsColumn, @Nullable Object> values(ReplayableRow letter)
      throws CharacterCodingException {
    Map<JobsColumn, @Nullable Object> values = new HashMap<>();
    values.put(table.column(ColumnRole.QUEUE), queue);
    if (!Arrays.equals(letter.body(), letter.dead().message().body())) {
      values.put(
          table.column(ColumnRole.PAYLOAD), new RowWriter(session, table).payload(letter.body()));
    }
    for (ColumnRole role : List.of(ColumnRole.ATTEMPTS, ColumnRole.HEADERS)) {
      if (table.has(role)) {
        values.put(table.column(role), letter.row().value(table.column(role)));
      }
    }
    if (table.has(ColumnRole.RESERVED)) {
      values.put(table.column(ColumnRole.RESERVED), null);
    }
    // Reset the due time, or the time spent as a dead letter would count as the queue's age.
    TimeColumn due = table.time(ColumnRole.DUE);
    // The old one stays if the worker's clock may be behind ours, since it is sure to have passed.
    RowSchedule schedule = new RowSchedule(table, now);
    if (due != null
        && !schedule.guessesZoneOf(ColumnRole.DUE)
        && schedule.passed(due).equals(now)) {
      values.put(
          table.column(ColumnRole.DUE), due.value(now, table.text(letter.row(), ColumnRole.DUE)));
    }
    return values;
  }
}
