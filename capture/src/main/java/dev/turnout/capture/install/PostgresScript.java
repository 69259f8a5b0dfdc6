package dev.turnout.capture.install;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.common.Json;
import dev.turnout.connections.Database;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Fills in {@code postgresql.sql}. {@code schema} is the identifier of the one that gets it. */
record PostgresScript(Database database, String schema) implements DialectScript {
  private static final SqlCatalog CATALOG = SqlCatalog.of(Database.Dialect.POSTGRESQL);

  @Override
  public List<String> routineNames() {
    return List.of(
        "turnout_given",
        "turnout_capture",
        "turnout_begin",
        "turnout_finish",
        "turnout_attempt",
        "turnout_refuse_commit",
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
            "schema",
            schema,
            "serials",
            literal(serials(captured)),
            "keepOldJsonNulls",
            CATALOG.get("keepJsonNulls", Map.of("row", "OLD")),
            "keepNewJsonNulls",
            CATALOG.get("keepJsonNulls", Map.of("row", "NEW")),
            "isProduction",
            Boolean.toString(production),
            "hasOwnTriggers",
            Boolean.toString(DialectScript.haveOwnTriggers(captured)),
            "undoTables",
            captured.stream().map(this::undo).collect(Collectors.joining("\n")));
    return Stream.concat(Stream.of("createLastValue", "shareLastValue"), routineNames().stream())
        .map(name -> CATALOG.get(name, values))
        .toList();
  }

  /** As JSON, the sequences of each table's serial columns. */
  private static String serials(List<Table> captured) {
    ObjectNode tables = Json.MAPPER.createObjectNode();
    for (Table table : captured) {
      for (Table.Column column : table.serials()) {
        tables
            .withArrayProperty(table.name())
            .addAll(Json.read(requireNonNull(column.sequences()), ArrayNode.class).orElseThrow());
      }
    }
    return tables.toString();
  }

  private String undo(Table table) {
    List<Table.Column> settable =
        table.stored().stream().filter(column -> !column.fixed()).toList();
    String isRow = isRow(table);
    return CATALOG.get(
        "undoTable",
        Map.of(
            "name",
            literal(table.name()),
            "table",
            table.identifier(),
            "isRow",
            isRow,
            "restoreJsonNulls",
            jsonColumns(table)
                .flatMap(
                    column -> Stream.of("v_before.", "v_after.").map(row -> row + name(column)))
                .map(field -> CATALOG.get("restoreJsonNull", Map.of("field", field)))
                .collect(Collectors.joining("\n")),
            "update",
            settable.isEmpty()
                ? "PERFORM 1 FROM %s t WHERE %s;".formatted(table.identifier(), isRow)
                : "UPDATE %s t SET %s WHERE %s;"
                    .formatted(
                        table.identifier(),
                        DialectScript.join(
                            settable, ", ", column -> name(column) + " = v_before." + name(column)),
                        isRow),
            "columnNames",
            DialectScript.join(table.stored(), ", ", this::name),
            "oldValues",
            DialectScript.join(table.stored(), ", ", column -> "v_before." + name(column))));
  }

  private static Stream<Table.Column> jsonColumns(Table table) {
    return table.columns().stream().filter(column -> column.type().matches("jsonb?"));
  }

  private String isRow(Table table) {
    Function<Table.Column, String> equal =
        column -> "t." + name(column) + " = v_after." + name(column);
    if (!table.key().isEmpty()) {
      return DialectScript.join(table.key(), " AND ", equal);
    }
    // Any one of the rows that look the same will do. The whole numbers let an index find it.
    List<Table.Column> numbers =
        table.columns().stream()
            .filter(column -> column.required() && column.type().matches("integer|bigint|uuid"))
            .toList();
    return "(t.tableoid, t.ctid) = (SELECT t.tableoid, t.ctid FROM %s t WHERE %s to_jsonb(t.*) = to_jsonb(v_after) LIMIT 1)"
        .formatted(
            table.identifier(),
            DialectScript.join(numbers, "", equal.andThen(test -> test + " AND ")));
  }

  private String name(Table.Column column) {
    return database.quote(column.name());
  }

  @Override
  public List<String> dropRoutines() {
    return List.of(
        "DROP ROUTINE IF EXISTS " + String.join(", ", routineNames()),
        "DROP SEQUENCE IF EXISTS turnout_last_value");
  }

  @Override
  public List<String> triggers(Table table, List<Table> captured) {
    String arguments =
        Stream.concat(Stream.of(table.name()), jsonColumns(table).map(Table.Column::name))
            .map(this::literal)
            .collect(Collectors.joining(", "));
    return List.of(
        CATALOG.get("trigger", Map.of("table", table.identifier(), "arguments", arguments)));
  }

  @Override
  public String dropTrigger(DatabaseState.Trigger trigger) {
    return "DROP TRIGGER IF EXISTS turnout_capture ON " + trigger.table();
  }

  @Override
  public String literal(String text) {
    return (text.contains("\\") ? "E'" : "'") + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
