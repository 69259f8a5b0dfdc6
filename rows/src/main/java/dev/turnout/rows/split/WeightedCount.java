package dev.turnout.rows.split;

/** The total weight of the rows that have some property. Rows must be added key by key. */
final class WeightedCount {
  private double ofRows;
  private double ofKeys;
  private long key = -1;
  private double inKey;

  void add(long key, double weight) {
    if (key != this.key) {
      this.key = key;
      inKey = 0;
      ofKeys++;
    }
    ofRows += weight;
    ofKeys += Math.max(1, inKey + weight) - Math.max(1, inKey);
    inKey += weight;
  }

  double ofRows() {
    return ofRows;
  }

  /** Like {@link #ofRows}, but a key with any such row weighs at least 1. */
  double ofKeys() {
    return ofKeys;
  }

  double inLastKey() {
    return inKey;
  }
}
