package dev.turnout.brokers.sql;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.sql.RowReader.Row;
import java.nio.charset.CharacterCodingException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A worker's changes to rows, inside a transaction. It reserves a row as the frameworks do, and
 * also sets its due time to the lease's end, so that others know when they may take it over.
 */
final class Reservations {
  private final Session session;
  private final JobsTable table;
  private final String queue;
  private final LockedRows locked;
  private final Instant now = Instant.now();

  Reservations(Session session, JobsTable table, String queue) {
    this.session = session;
    this.table = table;
    this.queue = queue;
    locked = new LockedRows(session, table);
  }

  /** Whether {@link #reserve} may find a row. It locks nothing. */
  boolean anyReady() throws SQLException {
    Condition ready = ready();
    String sql = "SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(table.sql(), ready.sql());
    return !session.query(sql, ready.arguments(), row -> true).isEmpty();
  }

  List<RowClaim> reserve(int most, Duration lease) throws SQLException {
    List<RowClaim> claims = new ArrayList<>();
    for (Row row : new RowReader(session, table).readAndLock(ready(), most)) {
      claims.add(new RowClaim(table, row, attemptsMade(row) + 1, leaseEnd(lease)));
    }
    update(claims, this::taken);
    return claims;
  }

  private Map<Column, @Nullable Object> taken(RowClaim claim) {
    Map<Column, @Nullable Object> values =
        counted(leased(claim, claim.leaseEnd()), claim.attempt());
    // Count the abandoned attempt, or a job that kills its worker would come back for ever.
    if (countsInHeader() && wasAbandoned(claim.row())) {
      addAttempts(values, claim, claim.attempt() - 1);
    }
    return values;
  }

  /** Locks those of the claims' rows that nobody else has taken since, and gives their claims. */
  List<RowClaim> stillOurs(Collection<RowClaim> claims) throws SQLException {
    List<RowClaim> ours = new ArrayList<>();
    for (var group :
        claims.stream().collect(Collectors.groupingBy(RowClaim::leaseEnd)).entrySet()) {
      // A worker that took the row over reserved it at or after our lease's end, on any clock.
      Condition unchanged =
          table.inQueue(queue).and(time(Role.RESERVED).atOrBefore(group.getKey().minusMillis(1)));
      IdentityHashMap<Row, RowClaim> byRow = new IdentityHashMap<>();
      group.getValue().forEach(claim -> byRow.put(claim.row(), claim));
      for (Row row : locked.waitFor(List.copyOf(byRow.keySet()), unchanged)) {
        ours.add(requireNonNull(byRow.get(row)));
      }
    }
    return ours;
  }

  /** Extends the leases, and returns their new end. */
  Instant renew(List<RowClaim> claims, Duration lease) throws SQLException {
    Instant end = leaseEnd(lease);
    update(claims, claim -> leased(claim, end));
    return end;
  }

  /**
   * @param marks the values of a finished row; none to delete it
   */
  void finish(List<RowClaim> claims, Map<String, String> marks) throws SQLException {
    if (marks.isEmpty()) {
      locked.delete(claims.stream().map(RowClaim::row).toList());
      return;
    }
    update(
        claims,
        claim -> {
          Map<Column, @Nullable Object> values = unreserved(claim);
          marks.forEach((name, value) -> values.put(table.require(name, "finished"), value));
          return values;
        });
  }

  /** Applies the changes that {@link #retry} and {@link #bury} returned. */
  void apply(List<LockedRows.Change> changes) throws SQLException {
    locked.update(changes);
  }

  LockedRows.Change retry(RowClaim claim, Duration delay) {
    Map<Column, @Nullable Object> values = unreserved(claim);
    values.put(
        table.column(Role.DUE), stamp(claim, Role.DUE, delay.isZero() ? now : leaseEnd(delay)));
    if (countsInHeader()) {
      addAttempts(values, claim, claim.attempt());
    }
    return new LockedRows.Change(claim.row(), values);
  }

  /**
   * @param withMarks false for a table that has no room for the failure marks
   */
  LockedRows.Change bury(RowClaim claim, String dlq, FailureMarks marks, boolean withMarks)
      throws SQLException {
    Map<Column, @Nullable Object> values = counted(unreserved(claim), marks.attempts());
    values.put(table.column(Role.QUEUE), dlq);
    if (withMarks && table.has(Role.HEADERS)) {
      addHeaders(values, claim, marks.headers());
    } else if (withMarks && claim.message().copyable()) {
      // A body that is not copyable is a placeholder for an oversized one, and must not be written.
      try {
        byte[] marked = marks.markBody(claim.message().body());
        values.put(table.column(Role.PAYLOAD), new RowWriter(session, table).payload(marked));
      } catch (CharacterCodingException e) {
        throw new SQLException("the payload is not UTF-8", "22021", e);
      }
    }
    return new LockedRows.Change(claim.row(), values);
  }

  /** Leaves the rows as they were before they were reserved. */
  void giveBack(List<RowClaim> claims) throws SQLException {
    update(claims, claim -> counted(unreserved(claim), claim.attempt() - 1));
  }

  private Condition ready() {
    Schedule schedule = new Schedule(table, now);
    return table.inQueue(queue).and(schedule.due()).and(schedule.unheld());
  }

  /** Symfony's table has no column for attempts. */
  private boolean countsInHeader() {
    return !table.has(Role.ATTEMPTS) && table.has(Role.HEADERS);
  }

  private boolean wasAbandoned(Row row) {
    return row.message().value(table.column(Role.RESERVED)) != null;
  }

  /** The column counts an attempt when it starts, and the header when it has ended. */
  private int attemptsMade(Row row) {
    RowMessage message = row.message();
    String count =
        table.has(Role.ATTEMPTS)
            ? message.property("attempts")
            : message.header(FailureMarks.ATTEMPTS);
    int counted = count != null && count.matches("\\d{1,9}") ? Integer.parseInt(count) : 0;
    return countsInHeader() && wasAbandoned(row) ? counted + 1 : counted;
  }

  /** Rounded up, since the columns may hold whole seconds. */
  private Instant leaseEnd(Duration length) {
    return now.plus(length).plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS);
  }

  private Map<Column, @Nullable Object> leased(RowClaim claim, Instant end) {
    Map<Column, @Nullable Object> values = new HashMap<>();
    values.put(table.column(Role.RESERVED), stamp(claim, Role.RESERVED, now));
    values.put(table.column(Role.DUE), stamp(claim, Role.DUE, end));
    return values;
  }

  private Map<Column, @Nullable Object> unreserved(RowClaim claim) {
    Map<Column, @Nullable Object> values = new HashMap<>();
    values.put(table.column(Role.RESERVED), null);
    values.put(table.column(Role.DUE), claim.row().message().value(table.column(Role.DUE)));
    return values;
  }

  private Map<Column, @Nullable Object> counted(
      Map<Column, @Nullable Object> values, int attempts) {
    if (table.has(Role.ATTEMPTS)) {
      Column column = table.column(Role.ATTEMPTS);
      values.put(column, Math.min(attempts, column.largestCount()));
    }
    return values;
  }

  private void addAttempts(Map<Column, @Nullable Object> values, RowClaim claim, int attempts) {
    addHeaders(values, claim, Map.of(FailureMarks.ATTEMPTS, Integer.toString(attempts)));
  }

  private void addHeaders(
      Map<Column, @Nullable Object> values, RowClaim claim, Map<String, String> more) {
    values.put(table.column(Role.HEADERS), claim.row().message().headersWith(more));
  }

  private Object stamp(RowClaim claim, Role role, Instant time) {
    return time(role).value(time, claim.message().property(table.column(Role.DUE).name()));
  }

  private TimeColumn time(Role role) {
    return requireNonNull(table.time(role));
  }

  private void update(
      List<RowClaim> claims, Function<RowClaim, Map<Column, @Nullable Object>> values)
      throws SQLException {
    apply(claims.stream().map(one -> new LockedRows.Change(one.row(), values.apply(one))).toList());
  }
}
