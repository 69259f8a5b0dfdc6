package dev.turnout.brokers.sql.client;

import dev.turnout.connections.Database;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column as the database describes it.
 *
 * @param type as declared, in lower case
 * @param computed the database works out its value and refuses any other
 * @param hasDefault an insert may leave it out, because it has a default or a sequence
 * @param neverReused it is SQLite's {@code AUTOINCREMENT} key
 */
public record JobsColumn(
    String name, String type, boolean computed, boolean hasDefault, boolean neverReused) {
  private static final Pattern WIDTH = Pattern.compile("char[a-z ]*\\((\\d+)\\)");
  private static final Pattern INTEGER =
      Pattern.compile("(tiny|small|medium|big)?int(eger|\\d)?\\b.*");
  private static final Pattern FRACTION = Pattern.compile("(numeric|decimal|real|double|float).*");
  private static final Pattern BINARY = Pattern.compile("(bytea|[a-z]*blob|(var)?binary|bit\\().*");

  public boolean isInteger() {
    return INTEGER.matcher(type).matches();
  }

  public boolean isNumber() {
    return isInteger() || FRACTION.matcher(type).matches();
  }

  /** False for flags and names, which would compare as times long past. */
  boolean canHoldTime(Database.Dialect dialect) {
    if (type.matches("(bool|bit|tinyint|smallint|mediumint).*")) {
      return false;
    }
    return dialect == Database.Dialect.SQLITE || isNumber() || type.matches("(date|timestamp).*");
  }

  /** False for an enum or a number, which a server may refuse even to compare with other text. */
  public boolean takesAnyText(Database.Dialect dialect) {
    return dialect == Database.Dialect.SQLITE
        || type.matches("((ci|tiny|medium|long)?text|(var)?char(acter)?|varbinary)\\b.*");
  }

  public boolean isBinary() {
    return BINARY.matcher(type).matches();
  }

  /** The highest count that the column is sure to hold. */
  public int largestCount() {
    return type.startsWith("tinyint") ? (type.contains("unsigned") ? 255 : 127) : Short.MAX_VALUE;
  }

  /** How many characters it holds. */
  public int width() {
    Matcher width = WIDTH.matcher(type);
    return width.find() ? Integer.parseInt(width.group(1)) : Integer.MAX_VALUE;
  }
}
