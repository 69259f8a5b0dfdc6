package dev.turnout.shadowwriter;

/** Thrown for a line that holds no outcome. The message says why, and quotes one value at most. */
final class BadLine extends Exception {
  private final boolean suspect;

  /** For a "suspect" line: one that may have been meant as an outcome. */
  BadLine(String why) {
    this(why, true);
  }

  private BadLine(String why, boolean suspect) {
    super(why, null, false, false);
    this.suspect = suspect;
  }

  /** For a "foreign" line: an unrelated record in a log that also holds outcomes. */
  static BadLine foreign(String why) {
    return new BadLine(why, false);
  }

  static BadLine value(String field, String value, String fix) {
    String shown = value.length() > 40 ? value.substring(0, 40) + "..." : value;
    return new BadLine("`" + field + "` is \"" + shown + "\"; " + fix);
  }

  boolean suspect() {
    return suspect;
  }

  String why() {
    return String.valueOf(getMessage());
  }
}
