package dev.turnout.comparator.tally;

/** Receives the progress of a long comparison, many times a second. */
public interface ComparisonProgress {
  ComparisonProgress UNWATCHED = (what, part) -> {};

  /** {@code part} runs from 0 to 1 for each value of {@code what}. */
  void reached(String what, double part);
}
