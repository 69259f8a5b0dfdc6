package dev.turnout.brokers.sql.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.common.Stopwatch;
import dev.turnout.connections.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the abandoned rows of a queue whose times carry no zone. Such a time does not say how old
 * it is, since its writer may have any zone and clocks go back. So a reservation's age is the time
 * for which this process has seen it unchanged. Thread-safe.
 */
public final class ReservationWatch {
  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  /** Keeps the condition within SQLite's depth of 1,000. The rest follow once these are taken. */
  private static final int MOST_ROWS = 500;

  private record Place(Database database, String table, String queue) {}

  /** Shared, so that what was seen outlasts a reload, a connection and each pass of a reclaim. */
  private static final Map<Place, ReservationWatch> WATCHES = new ConcurrentHashMap<>();

  /**
   * @param reserved in whole seconds on the writer's clock, like {@code due}
   * @param lease null unless a Turnout worker holds the row
   */
  private record Reservation(String label, long reserved, long due, @Nullable Duration lease) {}

  private record Sighting(Reservation reservation, Object id, Stopwatch since) {}

  private final String queue;
  private final Stopwatch sinceLook = new Stopwatch();
  private Map<Reservation, Sighting> seen = Map.of();

  private ReservationWatch(Place place) {
    queue = place.queue();
  }

  public static ReservationWatch of(JobsTable table, String queue) {
    return WATCHES.computeIfAbsent(
        new Place(table.database(), table.name(), queue), ReservationWatch::new);
  }

  /** Notes the queue's reservations, unless that has just been done. */
  public void look(SqlSession session, JobsTable table) throws SQLException {
    TimeColumn reserved = table.time(ColumnRole.RESERVED);
    TimeColumn due = table.time(ColumnRole.DUE);
    if (reserved == null
        || Stream.of(reserved, due).filter(Objects::nonNull).noneMatch(TimeColumn::isWallClock)
        || !isTimeToLook()) {
      return;
    }
    RowSchedule schedule = new RowSchedule(table, Instant.now());
    SqlCondition rows = table.inQueue(queue).and(schedule.unfinished());
    String sql =
        "SELECT %s, %s, %s, %s FROM %s WHERE %s AND %s IS NOT NULL"
            .formatted(
                table.sql(ColumnRole.ID),
                reserved.seconds(),
                dueSeconds(table),
                schedule.leaseSeconds(),
                table.sql(),
                rows.sql(),
                table.sql(ColumnRole.RESERVED));
    RowReader reader = new RowReader(session, table);
    note(session.query(sql, rows.arguments(), row -> sighting(reader, row)));
  }

  private static Sighting sighting(RowReader reader, ResultSet row) throws SQLException {
    String label = reader.label(row);
    long leaseMillis = Math.round(row.getDouble(4) * 1000);
    return new Sighting(
        new Reservation(
            label,
            (long) Math.floor(row.getDouble(2)),
            (long) Math.floor(row.getDouble(3)),
            leaseMillis > 0 ? Duration.ofMillis(leaseMillis) : null),
        reader.id(row, label),
        Stopwatch.started());
  }

  private synchronized boolean isTimeToLook() {
    return sinceLook.lap(BETWEEN_LOOKS);
  }

  private synchronized void note(List<Sighting> sightings) {
    Map<Reservation, Sighting> now = new HashMap<>();
    for (Sighting one : sightings) {
      now.put(one.reservation(), seen.getOrDefault(one.reservation(), one));
    }
    seen = now;
  }

  /** Widens a condition by the rows that are abandoned, provided that they are still unchanged. */
  public synchronized SqlCondition orAbandoned(JobsTable table, String condition) {
    StringJoiner sql = new StringJoiner(" OR ", "(", ")").add(condition);
    List<Object> ids = new ArrayList<>();
    for (Sighting one : seen.values()) {
      Reservation held = one.reservation();
      Duration limit = Objects.requireNonNullElse(held.lease(), table.mapping().retryAfter());
      if (ids.size() < MOST_ROWS && one.since().isOver(limit)) {
        ids.add(one.id());
        sql.add(
            "(%s IS NOT NULL AND %s = ? AND %s AND %s)"
                .formatted(
                    table.sql(ColumnRole.RESERVED),
                    table.sql(ColumnRole.ID),
                    within(
                        requireNonNull(table.time(ColumnRole.RESERVED)).seconds(), held.reserved()),
                    within(dueSeconds(table), held.due())));
      }
    }
    return new SqlCondition(sql.toString(), ids);
  }

  private static String dueSeconds(JobsTable table) {
    TimeColumn due = table.time(ColumnRole.DUE);
    return due == null ? "0" : "COALESCE(" + due.seconds() + ", 0)";
  }

  private static String within(String seconds, long second) {
    return "%s >= %s AND %s < %s".formatted(seconds, second, seconds, second + 1);
  }
}
