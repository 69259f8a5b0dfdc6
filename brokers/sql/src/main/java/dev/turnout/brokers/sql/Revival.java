package dev.turnout.brokers.sql;

import dev.turnout.brokers.SendResult;
import dev.turnout.brokers.sql.RowReader.Row;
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
record Revival(Session session, JobsTable table, String queue, Instant now) {
  /** Returns one result per letter. All letters must come from one pass over one queue. */
  List<SendResult> of(List<DeadRows.Revived> letters) throws SQLException {
    if (letters.isEmpty()) {
      return List.of();
    }
    LockedRows locked = new LockedRows(session, table);
    List<Row> wanted = letters.stream().map(DeadRows.Revived::dead).toList();
    Set<String> ours = new HashSet<>();
    locked.lock(wanted, letters.get(0).home().where(table)).forEach(row -> ours.add(row.label()));

    List<SendResult> results = new ArrayList<>();
    List<LockedRows.Change> changes = new ArrayList<>();
    for (DeadRows.Revived letter : letters) {
      letter.moved().set(true);
      if (!ours.remove(letter.dead().label())) {
        results.add(new SendResult.Gone());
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

  private Map<Column, @Nullable Object> values(DeadRows.Revived letter)
      throws CharacterCodingException {
    Map<Column, @Nullable Object> values = new HashMap<>();
    values.put(table.column(Role.QUEUE), queue);
    if (!Arrays.equals(letter.body(), letter.dead().message().body())) {
      values.put(table.column(Role.PAYLOAD), new RowWriter(session, table).payload(letter.body()));
    }
    for (Role role : List.of(Role.ATTEMPTS, Role.HEADERS)) {
      if (table.has(role)) {
        values.put(table.column(role), letter.row().value(table.column(role)));
      }
    }
    if (table.has(Role.RESERVED)) {
      values.put(table.column(Role.RESERVED), null);
    }
    // Reset the due time, or the time spent as a dead letter would count as the queue's age.
    TimeColumn due = table.time(Role.DUE);
    if (due != null && !new Schedule(table, now).guessesZoneOf(Role.DUE)) {
      values.put(
          table.column(Role.DUE),
          due.value(now, letter.row().property(table.column(Role.DUE).name())));
    }
    return values;
  }
}
