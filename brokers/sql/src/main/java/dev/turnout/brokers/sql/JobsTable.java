package dev.turnout.brokers.sql;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.connections.Database;
import java.sql.SQLException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A jobs table's actual columns, and the role that each one plays. */
final class JobsTable {
  private final Database database;
  private final Mapping mapping;
  private final List<Column> columns;
  private final Map<Role, Column> roles = new EnumMap<>(Role.class);
  private final Map<Role, TimeColumn> times = new EnumMap<>(Role.class);
  private final boolean symfony;

  /** Fails with a sentence for the operator when the mapping does not fit the columns. */
  JobsTable(Database database, Mapping mapping, List<Column> columns) {
    this.database = database;
    this.mapping = mapping;
    this.columns = columns;
    symfony = Stream.of("queue_name", "body", "delivered_at").allMatch(n -> find(n).isPresent());
    for (Role role : Role.values()) {
      String named = mapping.columns().get(role);
      String usual = symfony ? role.symfony : role.laravel;
      if (named != null || role.required()) {
        roles.put(role, require(named == null ? String.valueOf(usual) : named, role.key()));
      } else if (usual != null && !mapping.columns().containsValue(usual)) {
        find(usual).ifPresent(column -> roles.put(role, column));
      }
    }
    ZoneId zone = Objects.requireNonNullElse(mapping.zone(), ZoneOffset.UTC);
    for (Role role : List.of(Role.DUE, Role.RESERVED, Role.CREATED)) {
      if (has(role) && column(role).canHoldTime(database.dialect())) {
        times.put(role, new TimeColumn(database, column(role), zone));
      } else if (has(role) && role != Role.CREATED) {
        throw BrokerException.needsOperator(
            "`%s` under `table` needs a time, and %s.%s is %s; name a flag or status in `waiting`."
                .formatted(role.key(), name(), column(role).name(), column(role).type()),
            null);
      }
    }
    mapping.waiting().keySet().forEach(name -> require(name, "waiting"));
    mapping.running().keySet().forEach(name -> require(name, "running"));
  }

  Optional<Column> find(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  Column require(String name, String key) {
    return find(name)
        .orElseThrow(
            () ->
                BrokerException.needsOperator(
                    "The table %s has no column %s; set `%s` under `table` from its columns: %s."
                        .formatted(
                            name(),
                            name,
                            key,
                            columns.stream().map(Column::name).collect(Collectors.joining(", "))),
                    null));
  }

  String name() {
    return mapping.table();
  }

  Mapping mapping() {
    return mapping;
  }

  /** Without AUTOINCREMENT, SQLite gives a deleted row's id to a new row. */
  boolean reusesIds() {
    return database.dialect() == Database.Dialect.SQLITE && !column(Role.ID).neverReused();
  }

  boolean isSymfony() {
    return symfony;
  }

  List<Column> columns() {
    return columns;
  }

  boolean has(Role role) {
    return roles.containsKey(role);
  }

  boolean plays(Column column, Role role) {
    return column.equals(roles.get(role));
  }

  Column column(Role role) {
    return requireNonNull(roles.get(role));
  }

  @Nullable TimeColumn time(Role role) {
    return times.get(role);
  }

  String sql() {
    return database.quoteTable(name());
  }

  String sql(Role role) {
    return sql(column(role));
  }

  String sql(Column column) {
    return database.quote(column.name());
  }

  /** A queue's rows that are still to be run. */
  Condition inQueue(String queue) {
    return inQueue(queue, mapping.waiting());
  }

  Condition inQueue(String queue, Map<String, String> values) {
    Condition condition = new Condition(sql(Role.QUEUE) + " = ?", List.of(queue));
    for (Map.Entry<String, String> value : values.entrySet()) {
      condition = condition.and(sql(find(value.getKey()).orElseThrow()) + " = ?", value.getValue());
    }
    return condition;
  }

  String idIn(int count) {
    return sql(Role.ID) + " IN " + Session.marks(count);
  }

  /** Symfony's workers on PostgreSQL sleep until they hear their queue's name. */
  void wake(Session session, String queue) throws SQLException {
    if (symfony && session.dialect() == Database.Dialect.POSTGRESQL) {
      session.query("SELECT pg_notify(?, ?)", List.of(name(), queue), row -> true);
    }
  }
}
