package dev.turnout.spring.jdbc;

/** Counts the transactions that the application has committed within one job. */
final class Commits {
  private int count;
  private int all;
  private boolean undone;

  /** Those with writes. */
  synchronized int count() {
    return count;
  }

  synchronized int all() {
    return all;
  }

  synchronized void add(boolean wrote) {
    all++;
    count += wrote ? 1 : 0;
  }

  /** Notes a rollback to a point at which there had been that many. */
  synchronized void rolledBackTo(int earlier) {
    undone |= earlier != count;
  }

  synchronized boolean wereUndone() {
    return undone;
  }
}
