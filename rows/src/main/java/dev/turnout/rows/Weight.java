package dev.turnout.rows;

/** How much of a group's rows have some trait. Rows must come key by key. */
final class Weight {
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

  /** The same, but a key with any such row counts as one at least, however many others it has. */
  double ofKeys() {
    return ofKeys;
  }

  double inLastKey() {
    return inKey;
  }
}
