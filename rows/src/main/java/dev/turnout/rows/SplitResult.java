package dev.turnout.rows;

import java.util.List;

/** How the rows of legacy's keys and of the candidate's keys compare as two groups. */
public record SplitResult(long legacyRows, long candidateRows, List<Flag> flags) {
  public enum Kind {
    /** Rows per key; the column is the route key's. */
    ROW_COUNT,
    NULL_RATE,
    /** Values that only one side writes. */
    VALUES,
    /** Numbers of another size or sign, which growth over time does not explain. */
    SCALE,
    /** Numbers that are higher or lower on the whole, as with a tax left out. */
    SHIFT,
    RANGE
  }

  /**
   * A difference that chance does not explain.
   *
   * @param summary a sentence without values
   * @param legacy the values that only legacy has, or its least and greatest; else empty
   */
  public record Flag(
      String column,
      Kind kind,
      String summary,
      List<ShownValue> legacy,
      List<ShownValue> candidate) {}
}
