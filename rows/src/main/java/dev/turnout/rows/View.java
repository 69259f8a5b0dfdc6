package dev.turnout.rows;

/**
 * A way to look at a side's keys. Each is judged apart, so that neither the busy keys nor the quiet
 * ones can drown what happens to the others.
 */
enum View {
  /** A key weighs as much as its rows, up to a limit. */
  ROWS(1, Long.MAX_VALUE, 16, ""),
  KEYS(1, Long.MAX_VALUE, 1, ""),
  SINGLE(1, 1, 1, ", among keys with one row"),
  QUIET(2, 16, 1, ", among keys with 2 to 16 rows"),
  BUSY(17, 256, 1, ", among keys with 17 to 256 rows"),
  BUSIEST(257, Long.MAX_VALUE, 1, ", among keys with over 256 rows");

  /** Ends a flag's summary. */
  final String among;

  private final long leastRows;
  private final long mostRows;
  private final int mostWeight;

  View(long leastRows, long mostRows, int mostWeight, String among) {
    this.leastRows = leastRows;
    this.mostRows = mostRows;
    this.mostWeight = mostWeight;
    this.among = among;
  }

  /** What a key with that many rows weighs, which they share evenly; 0 if it is left out. */
  long weight(long rows) {
    return rows < leastRows || rows > mostRows ? 0 : Math.min(rows, mostWeight);
  }
}
