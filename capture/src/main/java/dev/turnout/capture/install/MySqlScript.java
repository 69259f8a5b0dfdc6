package dev.turnout.capture.install;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.capture.SqlCatalog;
import dev.turnout.common.Json;
import dev.turnout.connections.Database;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fills in {@code mysql.sql}. A replica gets the routines through the binary log. */
record MySqlScript(Database database, long serverId) implements DialectScript {
  private static final SqlCatalog CATALOG = SqlCatalog.of(Database.Dialect.MYSQL);
  private static final Set<String> FUNCTIONS =
      Set.of("turnout_begin", "turnout_hide", "turnout_changes");

  /** How many foreign keys deep a cascade is journalled. */
  private static final int DEEPEST = 4;

  @Override
  public List<String> routineNames() {
    return List.of(
        "turnout_begin",
        "turnout_finish",
        "turnout_attempt",
        "turnout_undo",
        "turnout_hide",
        "turnout_prepare",
        "turnout_rewind",
        "turnout_changes");
  }

  @Override
  public List<String> routines(List<Table> captured, boolean production) {
    Map<String, String> values =
        Map.of(
            "isProduction", "@@server_id = " + serverId,
            "hasOwnTriggers", Boolean.toString(DialectScript.haveOwnTriggers(captured)),
            "undoTables", captured.stream().map(this::undo).collect(Collectors.joining("\n")),
            "lockEntries", eachEntry("entriesToLock", "lockAction"),
            "undoEntries", eachEntry("entriesToUndo", "undoAction"),
            "restoreEntries", eachEntry("entriesToUndo", "restoreAction"));
    return routineNames().stream()
        .flatMap(name -> Stream.of(drop(name), CATALOG.get(name, values)))
        .toList();
  }

  private static String eachEntry(String entries, String action) {
    return CATALOG.get(
        "eachEntry", Map.of("entries", CATALOG.get(entries), "action", CATALOG.get(action)));
  }

  private String undo(Table table) {
    List<Table.Column> identifying =
        table.key().isEmpty()
            ? table.stored().stream().filter(column -> !column.type().equals("json")).toList()
            : table.key();
    // Qualified, since a routine's variable would hide a column of the same name.
    Function<Table.Column, String> name =
        column -> table.identifier() + "." + database.quote(column.name());
    return CATALOG.get(
        "undoTable",
        Map.of(
            "name", literal(table.name()),
            "table", table.identifier(),
            "isRow",
                DialectScript.join(
                    identifying,
                    " AND ",
                    column -> name.apply(column) + " <=> " + read("v_new", column)),
            "assignments",
                DialectScript.join(
                    table.stored(),
                    ", ",
                    column -> name.apply(column) + " = " + read("v_old", column)),
            "columnNames",
                DialectScript.join(table.stored(), ", ", column -> database.quote(column.name())),
            "oldValues",
                DialectScript.join(table.stored(), ", ", column -> read("v_old", column))));
  }

  private String read(String document, Table.Column column) {
    return MySqlValues.fromJson(
        column,
        "JSON_EXTRACT(%s, %s)".formatted(document, literal("$." + Json.write(column.name()))));
  }

  @Override
  public List<String> dropRoutines() {
    return routineNames().stream().map(MySqlScript::drop).toList();
  }

  private static String drop(String routine) {
    return (FUNCTIONS.contains(routine) ? "DROP FUNCTION" : "DROP PROCEDURE")
        + " IF EXISTS "
        + routine;
  }

  @Override
  public List<String> triggers(Table table, List<Table> captured) {
    String before = image(table, "OLD", List.of());
    String after = image(table, "NEW", List.of());
    List<String> triggers =
        new ArrayList<>(
            List.of(
                trigger(table, "AFTER INSERT", change(table, "NULL", after)),
                trigger(table, "AFTER UPDATE", change(table, before, after)),
                trigger(table, "AFTER DELETE", change(table, before, "NULL"))));
    String cascades =
        cascades(table, columns -> "= (" + qualified("OLD", columns) + ")", captured, 1);
    if (!cascades.isEmpty()) {
      triggers.add(
          trigger(
              table,
              "BEFORE DELETE",
              "IF @@foreign_key_checks THEN\nSET @turnout_deleted = '';\n" + cascades + "END IF;"));
    }
    return triggers;
  }

  private static String trigger(Table table, String event, String body) {
    return CATALOG.get(
        "trigger",
        Map.of(
            "triggerName",
            DialectScript.triggerName(table, event),
            "event",
            event,
            "table",
            table.identifier(),
            "body",
            body));
  }

  private String change(Table table, String before, String after) {
    Map<String, String> values =
        Map.of("name", literal(table.name()), "old", "@turnout_old", "new", "@turnout_new");
    return "    SET @turnout_old = CAST(%s AS CHAR CHARACTER SET utf8mb4), @turnout_new = CAST(%s AS CHAR CHARACTER SET utf8mb4);\n    %s"
        .formatted(before, after, CATALOG.get("journalChange", values));
  }

  /**
   * Journals the deepest rows first, so that an undo restores parents before their children.
   *
   * @param isDeleted the end of a condition that holds for the given columns of the deleted parents
   */
  private String cascades(
      Table parent, Function<List<String>, String> isDeleted, List<Table> captured, int depth) {
    StringBuilder blocks = new StringBuilder();
    String alias = "c" + depth;
    for (Table.Cascade cascade : depth > DEEPEST ? List.<Table.Cascade>of() : parent.cascades()) {
      for (Table child :
          captured.stream().filter(table -> table.name().equals(cascade.child())).toList()) {
        String from = child.identifier() + " " + alias;
        String follows =
            "(%s) %s"
                .formatted(
                    qualified(alias, cascade.childColumns()),
                    isDeleted.apply(cascade.parentColumns()));
        if (cascade.deletes()) {
          blocks.append(
              cascades(
                  child,
                  columns ->
                      "IN (SELECT %s FROM %s WHERE %s)"
                          .formatted(qualified(alias, columns), from, follows),
                  captured,
                  depth + 1));
        }
        Map<String, String> values =
            Map.of(
                "name",
                literal(child.name()),
                "child",
                from,
                "old",
                "v_old",
                "new",
                "v_new",
                "hasKey",
                Boolean.toString(!child.key().isEmpty()),
                "follows",
                follows,
                "oldRow",
                image(child, alias, List.of()),
                "newRow",
                cascade.deletes() ? "NULL" : image(child, alias, cascade.childColumns()));
        blocks.append(CATALOG.get("journalCascade", values)).append('\n');
      }
    }
    return blocks.toString();
  }

  private String qualified(String row, List<String> columns) {
    return columns.stream()
        .map(column -> row + "." + database.quote(column))
        .collect(Collectors.joining(", "));
  }

  private String image(Table table, String row, List<String> nulled) {
    Function<Table.Column, String> value =
        column ->
            nulled.contains(column.name())
                ? "NULL"
                : MySqlValues.toJson(column, qualified(row, List.of(column.name())));
    return "JSON_OBJECT("
        + DialectScript.join(
            table.columns(), ", ", column -> literal(column.name()) + ", " + value.apply(column))
        + ")";
  }

  @Override
  public String dropTrigger(DatabaseState.Trigger trigger) {
    return "DROP TRIGGER IF EXISTS " + database.quote(trigger.name());
  }

  /** What a backslash means depends on the session's mode, so such text goes as hex. */
  @Override
  public String literal(String text) {
    return text.contains("\\")
        ? "_utf8mb4 X'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'"
        : "'" + text.replace("'", "''") + "'";
  }
}
