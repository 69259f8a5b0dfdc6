package dev.turnout.rows.split;

/** Counts rows, and measures how strongly they cluster under their keys. */
final class RowClustering {
  private long rows;
  private double squares;

  void addKey(long itsRows) {
    rows += itsRows;
    squares += (double) itsRows * itsRows;
  }

  long rows() {
    return rows;
  }

  /** How many rows the average row's key has. A few busy keys raise this far above the mean. */
  double clusterSize() {
    return rows == 0 ? 1 : squares / rows;
  }
}
