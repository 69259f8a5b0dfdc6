package dev.turnout.shadowwriter.outcomes;

/** Thrown for a line that holds no outcome. The message says why, and quotes one value at most. */
public final class BadLineException extends Exception {
  private final boolean suspect;

  /** For a "suspect" line: one that may have been meant as an outcome. */
  BadLineException(String why) {
    this(why, true);
  }

  private BadLineException(String why, boolean suspect) {
    super(why, null, false, false);
    this.suspect = suspect;
  }

  /** For a "foreign" line: an unrelated record in a log that also holds outcomes. */
  static BadLineException foreign(String why) {
    return new BadLineException(why, false);
  }

  static BadLineException value(String field, String value, String fix) {
    String shown = value.length() > 40 ? value.substring(0, 40) + "..." : value;
    return new BadLineException("`" + field + "` is \"" + shown + "\"; " + fix);
  }

  public boolean suspect() {
    return suspect;
  }

  public String why() {
    return String.valueOf(getMessage());
  }
}
