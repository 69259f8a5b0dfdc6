package dev.turnout.brokers.sql.intake;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsColumn;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.LockedRows;
import dev.turnout.brokers.sql.client.ReservationWatch;
import dev.turnout.brokers.sql.client.RowMessage;
import dev.turnout.brokers.sql.client.RowReader;
import dev.turnout.brokers.sql.client.RowReader.Row;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.RowWriter;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TimeColumn;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A worker's changes to rows, inside a transaction. It reserves a row as the frameworks do, and
 * also sets its due time to the lease's end, so that others know when they may take it over.
 */
record RowReservations(SqlSession session, JobsTable table, String queue, Instant now) {

  /** Whether {@link #reserve} may find a row. It locks nothing. */
  boolean anyReady() throws SQLException {
    SqlCondition ready = ready();
    String sql = "SELECT 1 FROM %s WHERE %s LIMIT 1".formatted(table.sql(), ready.sql());
    return !session.query(sql, ready.arguments(), row -> true).isEmpty();
  }

  List<RowClaim> reserve(int most, Duration lease) throws SQLException {
    List<RowClaim> claims = new ArrayList<>();
    for (Row row : new RowReader(session, table).readAndLock(ready(), most)) {
      claims.add(new RowClaim(table, row, attemptsMade(row) + 1, lease(lease)));
    }
    update(claims, this::taken);
    return claims;
  }

  private Map<JobsColumn, @Nullable Object> taken(RowClaim claim) {
    Map<JobsColumn, @Nullable Object> values =
        counted(leased(claim, claim.lease().end()), claim.attempt());
    // Count the abandoned attempt, or a job that kills its worker would come back for ever.
    if (countsInHeader() && wasAbandoned(claim.row())) {
      addAttempts(values, claim, claim.attempt() - 1);
    }
    return values;
  }

  /** Locks those of the claims' rows that nobody else has taken since, and gives their claims. */
  List<RowClaim> stillOurs(Collection<RowClaim> claims) throws SQLException {
    List<RowClaim> ours = new ArrayList<>();
    for (var group : claims.stream().collect(Collectors.groupingBy(RowClaim::lease)).entrySet()) {
      SqlCondition unchanged = table.inQueue(queue).and(reservedDuring(group.getKey()));
      IdentityHashMap<Row, RowClaim> byRow = new IdentityHashMap<>();
      group.getValue().forEach(claim -> byRow.put(claim.row(), claim));
      for (Row row :
          new LockedRows(session, table).waitFor(List.copyOf(byRow.keySet()), unchanged)) {
        ours.add(requireNonNull(byRow.get(row)));
      }
    }
    return ours;
  }

  /**
   * A worker that took the row over reserved it after our lease's end, or in another zone. A
   * renewal of ours may have been committed unconfirmed, also after the clocks changed.
   */
  private String reservedDuring(RowClaim.Lease lease) {
    TimeColumn reserved = time(ColumnRole.RESERVED);
    return Stream.of(lease.start(), lease.end())
        .map(reserved::offsetAt)
        .distinct()
        .map(
            offset ->
                reserved.atOrBefore(lease.end().minusMillis(1), offset)
                    + " AND NOT "
                    + reserved.atOrBefore(lease.start().minusMillis(1), offset))
        .collect(Collectors.joining(" OR ", "(", ")"));
  }

  RowClaim.Lease renew(List<RowClaim> claims, Duration length) throws SQLException {
    RowClaim.Lease lease = lease(length);
    update(claims, claim -> leased(claim, lease.end()));
    return lease;
  }

  /**
   * @param marks the values of a finished row; none to delete it
   */
  void finish(List<RowClaim> claims, Map<String, String> marks) throws SQLException {
    if (marks.isEmpty()) {
      new LockedRows(session, table).delete(claims.stream().map(RowClaim::row).toList());
      return;
    }
    update(
        claims,
        claim -> {
          Map<JobsColumn, @Nullable Object> values = unreserved(claim);
          marks.forEach((name, value) -> values.put(table.require(name, "finished"), value));
          return values;
        });
  }

  /** Applies the changes that {@link #retry} and {@link #bury} returned. */
  void apply(List<LockedRows.Change> changes) throws SQLException {
    new LockedRows(session, table).update(changes);
  }

  LockedRows.Change retry(RowClaim claim, Duration delay) {
    Map<JobsColumn, @Nullable Object> values = unreserved(claim);
    values.put(
        table.column(ColumnRole.DUE),
        stamp(claim, ColumnRole.DUE, delay.isZero() ? now : leaseEnd(delay)));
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
    Map<JobsColumn, @Nullable Object> values = counted(unreserved(claim), marks.attempts());
    values.put(table.column(ColumnRole.QUEUE), dlq);
    if (withMarks && table.has(ColumnRole.HEADERS)) {
      addHeaders(values, claim, marks.headers());
    } else if (withMarks && claim.message().copyable()) {
      // A body that is not copyable is a placeholder for an oversized one, and must not be written.
      byte[] marked = marks.markBody(claim.message().body());
      values.put(
          table.column(ColumnRole.PAYLOAD), new RowWriter(session, table).payloadOrReject(marked));
    }
    return new LockedRows.Change(claim.row(), values);
  }

  /** Leaves the rows as they were before they were reserved. */
  void giveBack(List<RowClaim> claims) throws SQLException {
    update(claims, claim -> counted(unreserved(claim), claim.attempt() - 1));
  }

  private SqlCondition ready() {
    String byClock = new RowSchedule(table, now).ready();
    return table.inQueue(queue).and(ReservationWatch.of(table, queue).orAbandoned(table, byClock));
  }

  /** Symfony's table has no column for attempts. */
  private boolean countsInHeader() {
    return !table.has(ColumnRole.ATTEMPTS) && table.has(ColumnRole.HEADERS);
  }

  private boolean wasAbandoned(Row row) {
    return row.message().value(table.column(ColumnRole.RESERVED)) != null;
  }

  /** The column counts an attempt when it starts, and the header when it has ended. */
  private int attemptsMade(Row row) {
    RowMessage message = row.message();
    String count =
        table.has(ColumnRole.ATTEMPTS)
            ? message.property("attempts")
            : message.header(FailureMarks.ATTEMPTS);
    int counted = count != null && count.matches("\\d{1,9}") ? Integer.parseInt(count) : 0;
    return countsInHeader() && wasAbandoned(row) ? counted + 1 : counted;
  }

  private RowClaim.Lease lease(Duration length) {
    return new RowClaim.Lease(now.truncatedTo(ChronoUnit.SECONDS), leaseEnd(length));
  }

  /** Rounded up, since the columns may hold whole seconds. */
  private Instant leaseEnd(Duration length) {
    return now.plus(length).plusNanos(999_999_999).truncatedTo(ChronoUnit.SECONDS);
  }

  private Map<JobsColumn, @Nullable Object> leased(RowClaim claim, Instant end) {
    Map<JobsColumn, @Nullable Object> values = new HashMap<>();
    values.put(table.column(ColumnRole.RESERVED), stamp(claim, ColumnRole.RESERVED, now));
    // With the offset of its start, so that a change of the clocks does not alter its length.
    values.put(
        table.column(ColumnRole.DUE),
        stamp(claim, ColumnRole.DUE, end, time(ColumnRole.DUE).offsetAt(now)));
    return values;
  }

  private Map<JobsColumn, @Nullable Object> unreserved(RowClaim claim) {
    Map<JobsColumn, @Nullable Object> values = new HashMap<>();
    values.put(table.column(ColumnRole.RESERVED), null);
    values.put(table.column(ColumnRole.DUE), table.dueOnceReleased(claim.row().message()));
    return values;
  }

  private Map<JobsColumn, @Nullable Object> counted(
      Map<JobsColumn, @Nullable Object> values, int attempts) {
    if (table.has(ColumnRole.ATTEMPTS)) {
      JobsColumn column = table.column(ColumnRole.ATTEMPTS);
      values.put(column, Math.min(attempts, column.largestCount()));
    }
    return values;
  }

  private void addAttempts(Map<JobsColumn, @Nullable Object> values, RowClaim claim, int attempts) {
    addHeaders(values, claim, Map.of(FailureMarks.ATTEMPTS, Integer.toString(attempts)));
  }

  private void addHeaders(
      Map<JobsColumn, @Nullable Object> values, RowClaim claim, Map<String, String> more) {
    values.put(table.column(ColumnRole.HEADERS), claim.row().message().headersWith(more));
  }

  private Object stamp(RowClaim claim, ColumnRole role, Instant time) {
    return stamp(claim, role, time, time(role).offsetAt(time));
  }

  private Object stamp(RowClaim claim, ColumnRole role, Instant time, ZoneOffset offset) {
    return time(role).value(time, offset, table.text(claim.row().message(), ColumnRole.DUE));
  }

  private TimeColumn time(ColumnRole role) {
    return requireNonNull(table.time(role));
  }

  private void update(
      List<RowClaim> claims, Function<RowClaim, Map<JobsColumn, @Nullable Object>> values)
      throws SQLException {
    apply(claims.stream().map(one -> new LockedRows.Change(one.row(), values.apply(one))).toList());
  }
}
