package dev.turnout.rows;

/** Counts rows, and how much they clump together under their keys. */
final class Clumps {
  private long rows;
  private double squares;

  void addKey(long itsRows) {
    rows += itsRows;
    squares += (double) itsRows * itsRows;
  }

  long rows() {
    return rows;
  }

  /** How many rows the mean row's key has. A few busy keys raise it far above the mean key's. */
  double clump() {
    return rows == 0 ? 1 : squares / rows;
  }
}
