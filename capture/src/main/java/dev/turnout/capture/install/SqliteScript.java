package dev.turnout.capture.install;

import dev.turnout.capture.SqlCatalog;
import dev.turnout.common.Json;
import dev.turnout.connections.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Fills in {@code sqlite.sql}. */
record SqliteScript(Database database) implements DialectScript {
  private static final SqlCatalog CATALOG = SqlCatalog.of(Database.Dialect.SQLITE);

  @Override
  public List<String> routineNames() {
    return List.of("turnout_mark", "turnout_given");
  }

  @Override
  public List<String> routines(List<Table> captured, boolean production) {
    return routineNames().stream().map(CATALOG::get).toList();
  }

  @Override
  public List<String> dropRoutines() {
    return routineNames().stream().map(name -> "DROP TABLE IF EXISTS " + name).toList();
  }

  @Override
  public List<String> triggers(Table table, List<Table> captured) {
    List<String> triggers = new ArrayList<>();
    String given = "NULL";
    for (Table.Column serial : table.serials()) {
      Map<String, String> values =
          Map.of(
              "triggerName", DialectScript.triggerName(table, "BEFORE INSERT"),
              "table", table.identifier(),
              "name", literal(table.name()),
              "columns", literal(Json.write(List.of(serial.name()))),
              "id", "NEW." + database.quote(serial.name()));
      triggers.add(CATALOG.get("noteInsert", values));
      given = CATALOG.get("givenId", values);
    }
    triggers.add(trigger(table, "AFTER INSERT", "NULL", image(table, "NEW"), given));
    triggers.add(trigger(table, "AFTER UPDATE", image(table, "OLD"), image(table, "NEW"), "NULL"));
    triggers.add(trigger(table, "AFTER DELETE", image(table, "OLD"), "NULL", "NULL"));
    return triggers;
  }

  private String trigger(Table table, String event, String before, String after, String given) {
    return CATALOG.get(
        "trigger",
        Map.of(
            "triggerName",
            DialectScript.triggerName(table, event),
            "event",
            event,
            "table",
            table.identifier(),
            "name",
            literal(table.name()),
            "oldRow",
            before,
            "newRow",
            after,
            "given",
            given));
  }

  /** JSON cannot hold a blob, so one goes as a list of its hex. */
  private String image(Table table, String row) {
    return "json_object("
        + DialectScript.join(
            table.stored(),
            ", ",
            column ->
                "%s, CASE typeof(%2$s) WHEN 'blob' THEN json_array(hex(%2$s)) ELSE %2$s END"
                    .formatted(literal(column.name()), row + "." + database.quote(column.name())))
        + ")";
  }

  @Override
  public String dropTrigger(DatabaseState.Trigger trigger) {
    return "DROP TRIGGER IF EXISTS " + database.quote(trigger.name());
  }

  @Override
  public String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
