package dev.turnout.capture.install;

import dev.turnout.capture.ReportedValues;
import dev.turnout.capture.SqlCatalog;
import dev.turnout.capture.Tokens;
import dev.turnout.common.Json;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One of the user's tables.
 *
 * @param name as the configuration and reports give it
 * @param identifier quoted, for SQL
 * @param cascades the foreign keys through which a delete here changes rows without firing triggers
 */
record Table(
    String name,
    String identifier,
    boolean transactional,
    boolean hasOwnTriggers,
    List<Column> columns,
    List<Cascade> cascades) {
  /**
   * @param computed the database derives its value from other columns
   * @param fixed no update may set it
   * @param generated the database or an ORM draws its value, as with a serial id
   * @param sequences null unless it is a serial column in which a drawn value can be told from a
   *     given one. It is a JSON list, in which PostgreSQL has the column, name and step of each
   *     sequence
   */
  record Column(
      String name,
      String type,
      @Nullable String collation,
      boolean inKey,
      boolean computed,
      boolean fixed,
      boolean generated,
      boolean required,
      @Nullable String sequences) {}

  /** {@code deletes} is false for a key that sets the child's columns to NULL. */
  record Cascade(
      String child, boolean deletes, List<String> childColumns, List<String> parentColumns) {}

  /** Empty for a table with neither a primary key nor a unique one. */
  List<Column> key() {
    return columns.stream().filter(Column::inKey).toList();
  }

  /** Those whose drawn values can be told from given ones. SQLite has at most one. */
  List<Column> serials() {
    return columns.stream()
        .filter(column -> column.generated() && column.sequences() != null)
        .toList();
  }

  List<Column> stored() {
    return columns.stream().filter(column -> !column.computed()).toList();
  }

  /** The members that each change of this table has in {@code turnout_changes()}. */
  String jsonFields() {
    return "\"table\":%s,\"key\":%s,\"generated\":%s"
        .formatted(Json.write(name), names(Column::inKey), names(Column::generated));
  }

  /**
   * As JSON, the columns that {@code ignore} leaves readable, since the comparator needs a drawn id
   * to follow references to it. Any other random default may be a secret.
   */
  String idColumns() {
    return names(
        column ->
            column.inKey()
                ? column.generated() || ReportedValues.isIdName(column.name())
                : column.generated()
                    && column.type().matches("(?i)(tiny|small|medium|big)?int(eger)?\\b.*"));
  }

  private String names(Predicate<Column> which) {
    return Json.write(columns.stream().filter(which).map(Column::name).toList());
  }

  /** Changes whenever the SQL that is generated for the table may. */
  String signature(SqlCatalog catalog) {
    return Tokens.of(catalog.fingerprint(), Json.write(this));
  }

  boolean hasColumnsOf(Table other) {
    return typesByName().equals(other.typesByName());
  }

  private Map<String, String> typesByName() {
    return columns.stream().collect(Collectors.toMap(Column::name, Column::type));
  }
}
