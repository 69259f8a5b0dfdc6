package dev.turnout.brokers.sql.inspection;

import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.ReservationWatch;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TimeColumn;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures one queue with one query. */
public record TableQueueInspector(SqlSession session, JobsTable table) {
  public QueueState measure(String queue) throws SQLException {
    RowSchedule schedule = new RowSchedule(table, Instant.now());
    TimeColumn created = table.time(ColumnRole.CREATED);
    TimeColumn since = table.has(ColumnRole.DUE) ? table.time(ColumnRole.DUE) : created;
    SqlCondition waiting = table.inQueue(queue);
    SqlCondition running = table.inQueue(queue, table.mapping().running());
    boolean marksRunning = !table.mapping().running().isEmpty();
    // Count running rows in the same statement, or a row that changes state could be missed.
    String marked = "0";
    ReservationWatch watch = ReservationWatch.of(table, queue);
    watch.look(session, table);
    SqlCondition unheld = watch.orAbandoned(table, schedule.unheld());
    SqlCondition ready = watch.orAbandoned(table, schedule.ready());
    List<Object> arguments = new ArrayList<>(unheld.arguments());
    arguments.addAll(ready.arguments());
    arguments.addAll(ready.arguments());
    if (marksRunning) {
      marked =
          "(SELECT count(*) FROM %s WHERE %s AND (%s) IS NOT TRUE)"
              .formatted(table.sql(), running.sql(), waiting.sql());
      arguments.addAll(running.arguments());
      arguments.addAll(waiting.arguments());
    }
    arguments.addAll(waiting.arguments());
    String sql =
        "SELECT count(*), count(CASE WHEN %s THEN 1 END), count(CASE WHEN %s THEN 1 END),"
                .formatted(unheld.sql(), ready.sql())
            + " min(CASE WHEN %s THEN %s END), max(%s), %s FROM %s WHERE %s AND %s"
                .formatted(
                    ready.sql(),
                    since == null ? "0" : since.seconds(),
                    created == null ? "0" : created.seconds(),
                    marked,
                    table.sql(),
                    waiting.sql(),
                    schedule.unfinished());
    return session.query(sql, arguments, row -> state(row, schedule, since)).get(0);
  }

  private QueueState state(ResultSet row, RowSchedule schedule, @Nullable TimeColumn since)
      throws SQLException {
    TimeColumn created = table.time(ColumnRole.CREATED);
    long free = row.getLong(2);
    long ready = row.getLong(3);
    Instant oldest = since == null ? null : since.instant(row, 4);
    Instant newest = created == null ? null : created.instant(row, 5);
    Duration age = null;
    if (free == 0 || isOnOurClock(schedule, newest)) {
      age = ready == 0 ? Duration.ZERO : waited(oldest, schedule.now());
    }
    boolean seesHeld = table.has(ColumnRole.RESERVED) || !table.mapping().running().isEmpty();
    Long held = seesHeld ? row.getLong(1) - free + row.getLong(6) : null;
    return new QueueState(ready, free - ready, held, null, age);
  }

  /** An assumed zone of UTC is trusted only while the newest row's time is close to now. */
  private static boolean isOnOurClock(RowSchedule schedule, @Nullable Instant newest) {
    ColumnRole since = schedule.table().has(ColumnRole.DUE) ? ColumnRole.DUE : ColumnRole.CREATED;
    return !schedule.guessesZoneOf(since) || schedule.confirmsZone(newest);
  }

  private static @Nullable Duration waited(@Nullable Instant since, Instant now) {
    if (since == null) {
      return null;
    }
    return since.isAfter(now) ? Duration.ZERO : Duration.between(since, now);
  }
}
