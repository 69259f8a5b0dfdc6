package dev.turnout.capture.install;

import dev.turnout.capture.CaptureLimits;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.common.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The statements that bring one database to what a set of routes needs, which may be nothing.
 *
 * @param changed the route that is being installed or removed
 */
record InstallPlan(
    InspectedDatabase target, Map<String, DatabaseState.InstalledRoute> routes, String changed) {
  /** The tables whose rows a sandbox must get from production, with the routes last. */
  static final List<String> SHARED_TABLES =
      List.of("turnout_journal", "turnout_messages", "turnout_tables", "turnout_routes");

  List<Table> captured() {
    return target.state().captured(routes, changed);
  }

  /** Creates the tables, then the routines, then the triggers, so that each finds what it uses. */
  List<String> objects(List<Table> captured, boolean production) {
    List<String> statements = new ArrayList<>();
    if (target.state().ownTables().contains("turnout_journal") && !target.hasJournal()) {
      statements.add("DROP TABLE turnout_journal");
    }
    Stream.of("createJournal", "createMessages", "createTables", "createRoutes")
        .map(target.catalog()::get)
        .forEach(statements::add);
    statements.addAll(target.script().routines(captured, production));
    List<Table> renewed = needTriggers(captured);
    Set<String> kept =
        captured.stream()
            .filter(table -> !renewed.contains(table))
            .map(Table::identifier)
            .collect(Collectors.toSet());
    target.state().triggers().stream()
        .filter(trigger -> !kept.contains(trigger.table()))
        .map(target.script()::dropTrigger)
        .forEach(statements::add);
    renewed.forEach(table -> statements.addAll(target.script().triggers(table, captured)));
    return statements;
  }

  /** A trigger can name another table's columns, so any change renews those with cascades too. */
  private List<Table> needTriggers(List<Table> captured) {
    Predicate<Table> stale =
        table -> !target.hasTriggers(table, captured) || !target.isUnchanged(table);
    boolean any =
        captured.stream().anyMatch(stale) || captured.size() != target.state().signatures().size();
    return captured.stream().filter(stale.or(table -> any && !table.cascades().isEmpty())).toList();
  }

  /** The rows that say what is installed. Marking starts with these. */
  List<String> rows() {
    DialectScript script = target.script();
    SqlCatalog catalog = target.catalog();
    List<Table> captured = captured();
    List<String> statements = new ArrayList<>();
    Set<String> unchanged =
        captured.stream().filter(target::isUnchanged).map(Table::name).collect(Collectors.toSet());
    target.state().signatures().keySet().stream()
        .filter(name -> !unchanged.contains(name))
        .forEach(
            name ->
                statements.add(
                    "DELETE FROM turnout_tables WHERE table_name = " + script.literal(name)));
    captured.stream()
        .filter(table -> !unchanged.contains(table.name()))
        .forEach(
            table ->
                statements.add(
                    "INSERT INTO turnout_tables VALUES (%s, %s, %s, '%s')"
                        .formatted(
                            script.literal(table.name()),
                            script.literal(table.jsonFields()),
                            script.literal(table.idColumns()),
                            table.signature(catalog))));
    if (!needTriggers(captured).isEmpty() || !target.hasJournal()) {
      // What was recorded until now may lack changes or columns.
      statements.add(
          "UPDATE turnout_routes SET installed_at = %s, listed_until = (%s)"
              .formatted(catalog.get("now"), catalog.get("lastEntry")));
    }
    target
        .state()
        .routes()
        .forEach(
            (name, route) -> {
              if (!route.equals(routes.get(name))) {
                statements.add("DELETE FROM turnout_routes WHERE route = " + script.literal(name));
              }
            });
    routes.forEach(
        (name, route) -> {
          if (!route.equals(target.state().routes().get(name))) {
            statements.add(
                "INSERT INTO turnout_routes VALUES (%s, %s, %d, %s, 1, (%s) + %d, (%5$s), NULL)"
                    .formatted(
                        script.literal(name),
                        route.tables() == null
                            ? "NULL"
                            : script.literal(Json.write(route.tables())),
                        route.rewindsInProduction() ? 1 : 0,
                        catalog.get("now"),
                        catalog.get("lastEntry"),
                        CaptureLimits.UNATTENDED_ENTRIES));
          }
        });
    return statements;
  }

  /** The routes' rows go last, so that a sandbox that has lost them has had every other change. */
  List<String> removal() {
    List<String> statements = new ArrayList<>();
    target.state().triggers().stream().map(target.script()::dropTrigger).forEach(statements::add);
    statements.addAll(target.script().dropRoutines());
    for (String table : SHARED_TABLES) {
      if (table.equals("turnout_routes") && target.state().ownTables().contains(table)) {
        statements.add("DELETE FROM turnout_routes");
      }
      statements.add("DROP TABLE IF EXISTS " + table);
    }
    return statements;
  }
}
