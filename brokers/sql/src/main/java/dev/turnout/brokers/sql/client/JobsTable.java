package dev.turnout.brokers.sql.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableMapping;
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
public final class JobsTable {
  private final Database database;
  private final TableMapping mapping;
  private final List<JobsColumn> columns;
  private final Map<ColumnRole, JobsColumn> roles = new EnumMap<>(ColumnRole.class);
  private final Map<ColumnRole, TimeColumn> times = new EnumMap<>(ColumnRole.class);
  private final boolean symfony;

  /** Fails with a sentence for the operator when the mapping does not fit the columns. */
  public JobsTable(Database database, TableMapping mapping, List<JobsColumn> columns) {
    this.database = database;
    this.mapping = mapping;
    this.columns = columns;
    symfony = Stream.of("queue_name", "body", "delivered_at").allMatch(n -> find(n).isPresent());
    for (ColumnRole role : ColumnRole.values()) {
      String named = mapping.columns().get(role);
      String usual = symfony ? role.symfony : role.laravel;
      if (named != null || role.required()) {
        roles.put(role, require(named == null ? String.valueOf(usual) : named, role.key()));
      } else if (usual != null && !mapping.columns().containsValue(usual)) {
        find(usual).ifPresent(column -> roles.put(role, column));
      }
    }
    ZoneId zone = Objects.requireNonNullElse(mapping.zone(), ZoneOffset.UTC);
    for (ColumnRole role : List.of(ColumnRole.DUE, ColumnRole.RESERVED, ColumnRole.CREATED)) {
      if (has(role) && column(role).canHoldTime(database.dialect())) {
        times.put(role, new TimeColumn(database, column(role), zone));
      } else if (has(role) && role != ColumnRole.CREATED) {
        throw BrokerException.needsOperator(
            "`%s` under `table` needs a time, and %s.%s is %s; name a flag or status in `waiting`."
                .formatted(role.key(), name(), column(role).name(), column(role).type()),
            null);
      }
    }
    mapping.waiting().keySet().forEach(name -> require(name, "waiting"));
    mapping.running().keySet().forEach(name -> require(name, "running"));
  }

  public Optional<JobsColumn> find(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  public JobsColumn require(String name, String key) {
    Optional<JobsColumn> found = find(name);
    if (found.isEmpty()) {
      String names = columns.stream().map(JobsColumn::name).collect(Collectors.joining(", "));
      throw BrokerException.needsOperator(
          "The table %s has no column %s; set `%s` under `table` from its columns: %s."
              .formatted(name(), name, key, names),
          null);
    }
    return found.get();
  }

  public String name() {
    return mapping.table();
  }

  Database database() {
    return database;
  }

  public TableMapping mapping() {
    return mapping;
  }

  /** Without AUTOINCREMENT, SQLite gives a deleted row's id to a new row. */
  public boolean reusesIds() {
    return database.dialect() == Database.Dialect.SQLITE && !column(ColumnRole.ID).neverReused();
  }

  public boolean isSymfony() {
    return symfony;
  }

  public List<JobsColumn> columns() {
    return columns;
  }

  public boolean has(ColumnRole role) {
    return roles.containsKey(role);
  }

  public boolean plays(JobsColumn column, ColumnRole role) {
    return column.equals(roles.get(role));
  }

  public JobsColumn column(ColumnRole role) {
    return requireNonNull(roles.get(role));
  }

  public @Nullable TimeColumn time(ColumnRole role) {
    return times.get(role);
  }

  public String sql() {
    return database.quoteTable(name());
  }

  public String sql(ColumnRole role) {
    return sql(column(role));
  }

  public String sql(JobsColumn column) {
    return database.quote(column.name());
  }

  /** A queue's rows that are still to be run. */
  public SqlCondition inQueue(String queue) {
    return inQueue(queue, mapping.waiting());
  }

  public SqlCondition inQueue(String queue, Map<String, String> values) {
    SqlCondition condition = new SqlCondition(sql(ColumnRole.QUEUE) + " = ?", List.of(queue));
    for (Map.Entry<String, String> value : values.entrySet()) {
      condition = condition.and(sql(find(value.getKey()).orElseThrow()) + " = ?", value.getValue());
    }
    return condition;
  }

  /** The rows of any of these queues, in any state; all rows if none is given. */
  public SqlCondition inAnyOf(List<String> queues) {
    return queues.isEmpty()
        ? SqlCondition.ALWAYS
        : new SqlCondition(
            sql(ColumnRole.QUEUE) + " IN " + SqlSession.placeholders(queues.size()),
            List.copyOf(queues));
  }

  /** A row's value in the column with this role; null when the table has no such column. */
  public @Nullable String text(RowMessage row, ColumnRole role) {
    return has(role) ? row.property(column(role).name()) : null;
  }

  /**
   * The due value for a row that loses its reservation. The end of an abandoned lease may be hours
   * ahead in the next worker's zone, so it gives way to the time when the row was added.
   */
  public @Nullable Object dueOnceReleased(RowMessage row) {
    String due = text(row, ColumnRole.DUE);
    String reserved = text(row, ColumnRole.RESERVED);
    String created = text(row, ColumnRole.CREATED);
    boolean leased =
        Stream.of(ColumnRole.DUE, ColumnRole.RESERVED, ColumnRole.CREATED)
                .allMatch(this::isWallClock)
            && due != null
            && reserved != null
            && due.compareTo(reserved) > 0;
    return leased && created != null ? created : row.value(column(ColumnRole.DUE));
  }

  private boolean isWallClock(ColumnRole role) {
    TimeColumn time = time(role);
    return time != null && time.isWallClock();
  }

  String idIn(int count) {
    return sql(ColumnRole.ID) + " IN " + SqlSession.placeholders(count);
  }

  /** Symfony's workers on PostgreSQL sleep until they hear their queue's name. */
  public void wake(SqlSession session, String queue) throws SQLException {
    if (symfony && session.dialect() == Database.Dialect.POSTGRESQL) {
      session.query("SELECT pg_notify(?, ?)", List.of(name(), queue), row -> true);
    }
  }
}
