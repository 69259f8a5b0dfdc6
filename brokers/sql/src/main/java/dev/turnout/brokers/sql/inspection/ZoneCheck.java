package dev.turnout.brokers.sql.inspection;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.Finding.Kind;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.client.JobsTable;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.SqlCondition;
import dev.turnout.brokers.sql.client.SqlSession;
import dev.turnout.brokers.sql.client.TimeColumn;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds a zone that is missing, or that the rows of Symfony's table do not bear out. */
final class ZoneCheck {
  /** More than any sane difference between clocks, and less than any between zones. */
  private static final Duration TOO_FAR_AHEAD = Duration.ofMinutes(10);

  private final SqlSession session;
  private final JobsTable table;
  private final Topology topology;
  private final RowSchedule schedule;

  ZoneCheck(SqlSession session, JobsTable table, Topology topology) {
    this.session = session;
    this.table = table;
    this.topology = topology;
    schedule = new RowSchedule(table, Instant.now());
  }

  /** Symfony's rows are moved safely in any zone, so a doubt about it is only a warning. */
  List<Finding> forRouter() throws SQLException {
    if (!table.isSymfony()) {
      return schedule.guessesZoneOf(ColumnRole.DUE)
          ? List.of(
              finding(
                  Kind.UNUSABLE, noZone(ColumnRole.DUE) + ", so it is unclear when a job is due"))
          : List.of();
    }
    if (schedule.guessesZoneOf(ColumnRole.DUE)) {
      return unknownAges();
    }
    ZoneId zone = table.mapping().zone();
    TimeColumn created = table.time(ColumnRole.CREATED);
    if (zone == null || created == null || !created.isWallClock()) {
      return List.of();
    }
    Instant newest = newestRow(created);
    if (newest != null && newest.isAfter(schedule.now().plus(TOO_FAR_AHEAD))) {
      return List.of(finding(Kind.WARNING, fromFuture()));
    }
    return newest == null || schedule.confirmsZone(newest)
        ? List.of()
        : List.of(
            finding(
                Kind.WARNING,
                "No recent row shows that the times in %s are in %s"
                    .formatted(table.name(), zone)));
  }

  /** A worker runs a job when it is due, so it cannot do without a zone. */
  List<Finding> forWorker() {
    for (ColumnRole role : List.of(ColumnRole.DUE, ColumnRole.RESERVED)) {
      if (schedule.guessesZoneOf(role)) {
        return List.of(finding(Kind.UNUSABLE, noZone(role)));
      }
    }
    return List.of();
  }

  private List<Finding> unknownAges() throws SQLException {
    List<Finding> findings = new ArrayList<>();
    for (QueueRef queue : topology.destinations()) {
      if (new TableQueueInspector(session, table).measure(queue.name()).age() == null) {
        String problem =
            noZone(ColumnRole.DUE) + " and may not be UTC, so the queue's age is unknown";
        findings.add(new Finding(Kind.WARNING, queue, problem + fix()));
      }
    }
    return findings;
  }

  /** By id, since rows from before an upgrade of Symfony are on another clock. */
  private @Nullable Instant newestRow(TimeColumn created) throws SQLException {
    SqlCondition rows = table.inAnyOf(topology.all().stream().map(QueueRef::name).toList());
    String sql =
        "SELECT %s FROM %s WHERE %s ORDER BY %s DESC LIMIT 1"
            .formatted(created.seconds(), table.sql(), rows.sql(), table.sql(ColumnRole.ID));
    return session
        .query(sql, rows.arguments(), row -> Optional.ofNullable(created.instant(row, 1)))
        .stream()
        .flatMap(Optional::stream)
        .findFirst()
        .orElse(null);
  }

  private String fromFuture() {
    return "The times in %s are not in %s, where its newest row would come from the future"
        .formatted(table.name(), table.mapping().zone());
  }

  private String noZone(ColumnRole role) {
    return "The times in %s.%s carry no zone".formatted(table.name(), table.column(role).name());
  }

  private Finding finding(Kind kind, String problem) {
    return new Finding(kind, topology.source(), problem + fix());
  }

  private String fix() {
    return table.isSymfony()
        ? "; set `table.zone` to UTC, or before Symfony 6.3 to PHP's zone."
        : "; set `table.zone` to the application's, such as UTC or Europe/Berlin.";
  }
}
