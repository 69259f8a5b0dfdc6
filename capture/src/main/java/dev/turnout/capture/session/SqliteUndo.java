package dev.turnout.capture.session;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.Sql;
import dev.turnout.connections.Database;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Undoes one journalled change of a SQLite table. */
record SqliteUndo(Sql sql, Database database) {
  void undo(JsonNode change) throws SQLException {
    String table = database.quote(change.path("table").asText());
    JsonNode before = change.path("old");
    JsonNode after = change.path("new");
    List<String> columns =
        (before.isNull() ? after : before).propertyStream().map(Map.Entry::getKey).toList();
    List<String> key =
        change.path("key").isEmpty()
            ? columns
            : change.path("key").valueStream().map(JsonNode::asText).toList();
    String matches = each(key, "%s IS ?", " AND ");
    String isRow =
        change.path("key").isEmpty()
            ? "rowid = (SELECT rowid FROM %s WHERE %s LIMIT 1)".formatted(table, matches)
            : matches;
    if (before.isNull()) {
      sql.update("DELETE FROM %s WHERE %s".formatted(table, isRow), values(after, key).toArray());
    } else if (after.isNull()
        || sql.update(
                "UPDATE %s SET %s WHERE %s".formatted(table, each(columns, "%s = ?", ", "), isRow),
                Stream.concat(values(before, columns), values(after, key)).toArray())
            == 0) {
      sql.update(
          "INSERT INTO %s (%s) VALUES (%s)"
              .formatted(table, each(columns, "%s", ", "), each(columns, "?", ", ")),
          values(before, columns).toArray());
    }
  }

  private String each(List<String> columns, String pattern, String separator) {
    return columns.stream()
        .map(column -> pattern.replace("%s", database.quote(column)))
        .collect(Collectors.joining(separator));
  }

  private static Stream<@Nullable Object> values(JsonNode row, List<String> columns) {
    return columns.stream().map(column -> value(row.path(column)));
  }

  private static @Nullable Object value(JsonNode value) {
    if (value.isArray()) {
      return HexFormat.of().parseHex(value.path(0).asText());
    }
    return value.isNumber() ? value.numberValue() : value.textValue();
  }
}
