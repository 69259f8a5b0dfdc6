package dev.turnout.capture;

import java.util.regex.Pattern;

/** What the database's list of changes and the comparator must agree on about its values. */
public final class ReportedValues {
  /** A hash follows it, in place of a value under {@code ignore}. */
  public static final String HIDDEN = "[ignored] ";

  private static final Pattern ID_NAME = Pattern.compile("(?i)(uu|ul|gu)?id");

  private ReportedValues() {}

  /** Whether a key column of that name may hold an id that the job's code draws. */
  public static boolean isIdName(String column) {
    return ID_NAME.matcher(column).matches();
  }
}
