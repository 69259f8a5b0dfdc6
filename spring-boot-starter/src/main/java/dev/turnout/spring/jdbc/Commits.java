package dev.turnout.spring.jdbc;

/** Counts the transactions with writes that the application has committed within one job. */
final class Commits {
  private int count;
  private boolean undone;

  synchronized int count() {
    return count;
  }

  synchronized void add() {
    count++;
  }

  /** Notes a rollback to a point at which there had been that many. */
  synchronized void rolledBackTo(int earlier) {
    undone |= earlier != count;
  }

  synchronized boolean wereUndone() {
    return undone;
  }
}
