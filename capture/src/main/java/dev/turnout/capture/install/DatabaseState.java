package dev.turnout.capture.install;

import dev.turnout.capture.Sql;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.common.Json;
import dev.turnout.connections.Database;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A database's tables, and what it has of capture now.
 *
 * @param tables all the user's, by name
 * @param signatures of the captured tables as they were at the last install, by name
 */
record DatabaseState(
    Map<String, Table> tables,
    Set<String> ownTables,
    List<Trigger> triggers,
    Set<String> routines,
    Map<String, InstalledRoute> routes,
    Map<String, String> signatures) {
  /** Queues, caches and bookkeeping, which two frameworks never write alike. */
  private static final Pattern FRAMEWORKS_OWN =
      Pattern.compile(
          "(.*\\.)?(failed_jobs|job_batches|cache_locks|password_resets|password_reset_tokens"
              + "|(telescope|pulse)_.*|messenger_messages|doctrine_migration_versions|lock_keys|cache_items"
              + "|processed_messages|flyway_schema_history|databasechangelog(lock)?)");

  /** A business may have a table of such a name too, so a framework's is told by a column. */
  private static final Pattern FRAMEWORKS_COLUMN =
      Pattern.compile(
          "(.*\\.)?(jobs\\.payload|sessions\\.(payload|sess_data)|cache\\.expiration|migrations\\.(migration|version))");

  private static final Pattern OWN_TABLE = Pattern.compile("(.*\\.)?turnout_.*");

  /** {@code table} is an identifier. */
  record Trigger(String table, String name, boolean enabled) {}

  /** {@code tables} is null for the default. */
  record InstalledRoute(@Nullable Set<String> tables, boolean rewindsInProduction) {
    boolean takes(Table table) {
      return tables == null ? !isAFrameworks(table) : tables.contains(table.name());
    }
  }

  static DatabaseState read(Sql sql, Database.Dialect dialect) throws SQLException {
    SqlCatalog catalog = SqlCatalog.of(dialect);
    Map<String, Table> tables = new TreeMap<>();
    sql.list(catalog.get("columns"), row -> addColumn(tables, row));
    if (dialect == Database.Dialect.MYSQL) {
      Map<List<String>, Table.Cascade> cascades = new HashMap<>();
      sql.list(catalog.get("cascades"), row -> addCascade(tables, cascades, row));
    }
    Set<String> own =
        tables.keySet().stream().filter(OWN_TABLE.asMatchPredicate()).collect(Collectors.toSet());
    tables.keySet().removeAll(own);
    Map<String, InstalledRoute> routes = new TreeMap<>();
    if (own.contains("turnout_routes")) {
      sql.list(
              "SELECT route, named_tables, rewinds_in_production FROM turnout_routes",
              row ->
                  Map.entry(
                      row.getString(1),
                      new InstalledRoute(names(row.getString(2)), row.getInt(3) > 0)))
          .forEach(route -> routes.put(route.getKey(), route.getValue()));
    }
    Map<String, String> signatures = new HashMap<>();
    if (own.contains("turnout_tables")) {
      sql.list(
              "SELECT table_name, signature FROM turnout_tables",
              row -> Map.entry(row.getString(1), row.getString(2)))
          .forEach(table -> signatures.put(table.getKey(), table.getValue()));
    }
    return new DatabaseState(
        tables,
        own,
        sql.list(
            catalog.get("installedTriggers"),
            row -> new Trigger(row.getString(1), row.getString(2), row.getBoolean(3))),
        Set.copyOf(sql.list(catalog.get("installedRoutines"), row -> row.getString(1))),
        routes,
        signatures);
  }

  private static @Nullable Set<String> names(@Nullable String json) {
    return json == null ? null : Json.read(json, String[].class).map(Set::of).orElse(Set.of());
  }

  private static Table addColumn(Map<String, Table> tables, ResultSet row) throws SQLException {
    Table empty =
        new Table(
            row.getString(1),
            row.getString(2),
            row.getBoolean(3),
            row.getBoolean(4),
            new ArrayList<>(),
            new ArrayList<>());
    Table table = tables.computeIfAbsent(empty.name(), name -> empty);
    table
        .columns()
        .add(
            new Table.Column(
                row.getString(5),
                row.getString(6),
                row.getString(7),
                row.getBoolean(8),
                row.getBoolean(9),
                row.getBoolean(10),
                row.getBoolean(11),
                row.getBoolean(12),
                row.getString(13)));
    return table;
  }

  private static Table.Cascade addCascade(
      Map<String, Table> tables, Map<List<String>, Table.Cascade> cascades, ResultSet row)
      throws SQLException {
    Table.Cascade empty =
        new Table.Cascade(
            row.getString(2), row.getBoolean(4), new ArrayList<>(), new ArrayList<>());
    Table.Cascade cascade =
        cascades.computeIfAbsent(List.of(empty.child(), row.getString(3)), name -> empty);
    Table parent = tables.get(row.getString(1));
    if (cascade.childColumns().isEmpty() && parent != null) {
      parent.cascades().add(cascade);
    }
    cascade.childColumns().add(row.getString(5));
    cascade.parentColumns().add(row.getString(6));
    return cascade;
  }

  /**
   * The tables that those routes capture, as a command for one of them sees it. A table gets its
   * first trigger only from its own route's install, which checks that this is safe.
   */
  List<Table> captured(Map<String, InstalledRoute> wanted, String route) {
    return tables.values().stream()
        .filter(
            table ->
                wanted.entrySet().stream()
                    .anyMatch(
                        each ->
                            each.getValue().takes(table)
                                && (each.getKey().equals(route) || !triggersOf(table).isEmpty())))
        .toList();
  }

  private static boolean isAFrameworks(Table table) {
    return FRAMEWORKS_OWN.matcher(table.name()).matches()
        || table.columns().stream()
            .anyMatch(
                column -> FRAMEWORKS_COLUMN.matcher(table.name() + "." + column.name()).matches());
  }

  List<Trigger> triggersOf(Table table) {
    return triggers.stream().filter(trigger -> trigger.table().equals(table.identifier())).toList();
  }
}
