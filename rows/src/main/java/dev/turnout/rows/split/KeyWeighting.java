package dev.turnout.rows.split;

/**
 * Which keys of a live split are tested, and how much each weighs. Each weighting is tested
 * separately, so that busy keys cannot hide a fault in quiet ones, or the reverse.
 */
enum KeyWeighting {
  /** A key weighs as much as its number of rows, up to a limit. */
  ROWS(1, Long.MAX_VALUE, 16, ""),
  KEYS(1, Long.MAX_VALUE, 1, ""),
  SINGLE(1, 1, 1, ", among keys with one row"),
  QUIET(2, 16, 1, ", among keys with 2 to 16 rows"),
  BUSY(17, 256, 1, ", among keys with 17 to 256 rows"),
  BUSIEST(257, Long.MAX_VALUE, 1, ", among keys with over 256 rows");

  /** The phrase that ends a flag's summary. */
  final String among;

  private final long leastRows;
  private final long mostRows;
  private final int mostWeight;

  KeyWeighting(long leastRows, long mostRows, int mostWeight, String among) {
    this.leastRows = leastRows;
    this.mostRows = mostRows;
    this.mostWeight = mostWeight;
    this.among = among;
  }

  /** The weight of a key with that many rows, which they share evenly; 0 if it is left out. */
  long weight(long rows) {
    return rows < leastRows || rows > mostRows ? 0 : Math.min(rows, mostWeight);
  }
}
