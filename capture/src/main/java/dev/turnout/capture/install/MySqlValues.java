package dev.turnout.capture.install;

import java.util.regex.Pattern;

/** Turns a MySQL column's value into JSON and back, so that an undo restores it exactly. */
final class MySqlValues {
  private static final Pattern BINARY =
      Pattern.compile(
          "((var)?binary|\\w*blob|geom\\w+|(multi)?(point|linestring|polygon)|vector)\\b.*");
  private static final Pattern WHOLE = Pattern.compile("(\\w*int|bit|year)\\b.*");
  private static final Pattern FLOATING = Pattern.compile("(float|double)\\b.*");

  /** MySQL reads a JSON number as a double, so a longer decimal goes as text. */
  private static final Pattern SHORT_DECIMAL = Pattern.compile("decimal\\((\\d|1[0-5]),.*");

  private MySqlValues() {}

  static String toJson(Table.Column column, String value) {
    String type = column.type();
    if (BINARY.matcher(type).matches()) {
      return "HEX(" + value + ")";
    } else if (WHOLE.matcher(type).matches() || SHORT_DECIMAL.matcher(type).matches()) {
      return value + " + 0";
    } else if (FLOATING.matcher(type).matches()) {
      return value + " + 0e0";
    } else if (type.startsWith("timestamp")) {
      // In UTC, since the two sides' sessions may have different zones.
      return "CONCAT(IF(%1$s = 0, CAST(%1$s AS CHAR), CONVERT_TZ(%1$s, @@time_zone, '+00:00')), 'Z')"
          .formatted(value);
    }
    // Unlike CONVERT, this keeps a JSON column as text, with its spaces.
    return "CAST(" + value + " AS CHAR CHARACTER SET utf8mb4)";
  }

  /** {@code member} is a call of JSON_EXTRACT. */
  static String fromJson(Table.Column column, String member) {
    String type = column.type();
    String json = "CAST(" + member + " AS CHAR CHARACTER SET utf8mb4)";
    // NULLIF reads the document twice.
    String text =
        "JSON_UNQUOTE(" + (column.required() ? json : "NULLIF(" + json + ", 'null')") + ")";
    if (BINARY.matcher(type).matches()) {
      return "UNHEX(" + text + ")";
    } else if (WHOLE.matcher(type).matches()) {
      return "CAST("
          + text
          + (type.contains("unsigned") || type.startsWith("bit") ? " AS UNSIGNED)" : " AS SIGNED)");
    } else if (type.startsWith("timestamp")) {
      return "IF(%1$s LIKE '0000%%', '0000-00-00', CONVERT_TZ(TRIM('Z' FROM %1$s), '+00:00', @@time_zone))"
          .formatted(text);
    }
    String collation = column.collation();
    return collation == null
        ? text
        : "CONVERT(%s USING %s) COLLATE %s".formatted(text, collation.split("_")[0], collation);
  }
}
