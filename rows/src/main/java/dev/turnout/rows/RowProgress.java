package dev.turnout.rows;

/** Receives a row comparison's progress, many times a second, from one thread at a time. */
@FunctionalInterface
public interface RowProgress {
  RowProgress NONE = (rowsRead, rowsCompared) -> {};

  /** Both count the rows of both sides, and they are equal at the end. */
  void update(long rowsRead, long rowsCompared);
}
