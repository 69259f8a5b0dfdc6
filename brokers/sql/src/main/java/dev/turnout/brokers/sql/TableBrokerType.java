package dev.turnout.brokers.sql;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.brokers.sql.intake.TableIntake;
import dev.turnout.connections.Database;
import dev.turnout.connections.Database.Dialect;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads the settings for jobs tables on PostgreSQL, MySQL, MariaDB and SQLite. */
public final class TableBrokerType implements BrokerType, IntakeType {
  private static final Duration POLL = Duration.ofMillis(100);

  @Override
  public List<String> schemes() {
    return List.of("postgresql", "postgres", "mysql", "mariadb", "sqlite");
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    // Unlike a YAML file, environment variables can set both `table` and `table.zone`.
    TableSettings settings =
        read(
            url,
            spec.topology(),
            options,
            options.text("table").orElse(spec.format().usualTable()));
    Map<String, String> waiting = settings.mapping().waiting();
    Map<String, String> finished =
        options.isSection("table") ? values(options.section("table"), "finished") : Map.of();
    boolean stopsWaiting =
        waiting.keySet().stream()
            .anyMatch(
                column ->
                    finished.containsKey(column)
                        && !finished.get(column).equals(waiting.get(column)));
    if (!stopsWaiting && !(waiting.isEmpty() && finished.isEmpty())) {
      throw options
          .section("table")
          .wrong(
              "finished",
              "must give a column of `waiting` another value, or finished jobs would run again");
    }
    return new TableIntake(settings, spec, finished);
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    return read(url, topology, route, topology.format().usualTable());
  }

  private static TableSettings read(Url url, Topology topology, Options route, String usual) {
    Database database;
    try {
      database = Database.of(url, route.folder());
    } catch (IllegalArgumentException e) {
      throw route.wrong("broker", String.valueOf(e.getMessage()));
    }
    checkQueues(database, topology, route);
    if (!route.isSection("table")) {
      TableMapping mapping = TableMapping.of(route.text("table").orElse(usual));
      return new TableSettings(database, topology, mapping, POLL);
    }
    Options table = route.section("table");
    TableMapping mapping =
        new TableMapping(
            table.text("name").orElse(usual),
            columns(table),
            values(table, "waiting"),
            values(table, "running"),
            zone(table),
            PollingSource.retryAfter(table));
    return new TableSettings(database, topology, mapping, PollingSource.poll(table, POLL));
  }

  private static void checkQueues(Database database, Topology topology, Options route) {
    topology.refuseGroups(route);
    Map<String, String> spellings = new HashMap<>();
    for (QueueRef queue : topology.all()) {
      String other = spellings.put(queue.name().strip().toLowerCase(Locale.ROOT), queue.name());
      if (database.dialect() == Dialect.MYSQL && other != null && !other.equals(queue.name())) {
        throw route.wrong(
            "broker",
            "is MySQL, which takes %s and %s for one queue; rename one"
                .formatted(other, queue.name()));
      }
    }
  }

  private static Map<ColumnRole, String> columns(Options table) {
    Map<ColumnRole, String> columns = new EnumMap<>(ColumnRole.class);
    for (ColumnRole role : ColumnRole.values()) {
      Optional<String> column = table.text(role.key());
      if (column.isPresent() && columns.containsValue(column.get())) {
        throw table.wrong(role.key(), "names a column that already has a role; use another");
      }
      column.ifPresent(name -> columns.put(role, name));
    }
    return columns;
  }

  private static Map<String, String> values(Options table, String state) {
    Options row = table.section(state);
    Map<String, String> values = new TreeMap<>();
    for (String column : row.names()) {
      values.put(
          column,
          row.text(column)
              .orElseThrow(
                  () -> row.wrong(column, "needs the value that a " + state + " row has")));
    }
    return values;
  }

  private static @Nullable ZoneId zone(Options table) {
    try {
      return table.text("zone").map(ZoneId::of).orElse(null);
    } catch (DateTimeException e) {
      throw table.wrong("zone", "is not a time zone; write it like UTC or Europe/Berlin");
    }
  }
}
