package dev.turnout.brokers.sql;

import dev.turnout.brokers.QueueState;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Measures one queue with one query. */
record TableProbe(Session session, JobsTable table) {
  /** Every time zone that is behind UTC is behind by more than this. */
  private static final Duration SMALLEST_OFFSET = Duration.ofMinutes(59);

  QueueState measure(String queue) throws SQLException {
    Schedule schedule = new Schedule(table, Instant.now());
    TimeColumn created = table.time(Role.CREATED);
    TimeColumn since = table.has(Role.DUE) ? table.time(Role.DUE) : created;
    Condition waiting = table.inQueue(queue);
    Condition running = table.inQueue(queue, table.mapping().running());
    boolean marksRunning = !table.mapping().running().isEmpty();
    // Count running rows in the same statement, or a row that changes state could be missed.
    String marked = "0";
    List<Object> arguments = new ArrayList<>();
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
                .formatted(schedule.unheld(), schedule.ready())
            + " min(CASE WHEN %s THEN %s END), max(%s), %s FROM %s WHERE %s AND %s"
                .formatted(
                    schedule.ready(),
                    since == null ? "0" : since.seconds(),
                    created == null ? "0" : created.seconds(),
                    marked,
                    table.sql(),
                    waiting.sql(),
                    schedule.unfinished());
    return session
        .query(
            sql,
            arguments,
            row -> {
              long free = row.getLong(2);
              long ready = row.getLong(3);
              Instant oldest = since == null ? null : since.instant(row, 4);
              Instant newest = created == null ? null : created.instant(row, 5);
              Duration age = null;
              if (free == 0 || isOnOurClock(schedule, newest)) {
                age = ready == 0 ? Duration.ZERO : waited(oldest, schedule.now());
              }
              Long held =
                  table.has(Role.RESERVED) || marksRunning
                      ? row.getLong(1) - free + row.getLong(6)
                      : null;
              return new QueueState(ready, free - ready, held, null, age);
            })
        .get(0);
  }

  /** An assumed zone of UTC is trusted only while the newest row's time is close to now. */
  private static boolean isOnOurClock(Schedule schedule, @Nullable Instant newest) {
    if (!schedule.guessesZoneOf(schedule.table().has(Role.DUE) ? Role.DUE : Role.CREATED)) {
      return true;
    }
    return newest != null
        && newest.isAfter(schedule.now().minus(SMALLEST_OFFSET))
        && newest.isBefore(schedule.now().plus(Schedule.CLOCK_SKEW));
  }

  private static @Nullable Duration waited(@Nullable Instant since, Instant now) {
    if (since == null) {
      return null;
    }
    return since.isAfter(now) ? Duration.ZERO : Duration.between(since, now);
  }
}
