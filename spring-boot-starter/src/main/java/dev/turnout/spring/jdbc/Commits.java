package dev.turnout.spring.jdbc;

import java.sql.SQLException;
import java.util.Deque;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jspecify.annotations.Nullable;

/** The application's transactions within one job: which are open, and how many have committed. */
final class Commits {
  /** The innermost is last. */
  final Deque<SavepointConnection> open = new ConcurrentLinkedDeque<>();

  /** Runs on the thread that has just committed one. */
  volatile Runnable onCommit = () -> {};

  private int count;
  private int all;
  private boolean undone;
  private @Nullable Set<String> statements;

  /** The statements that write, from now on. */
  synchronized Set<String> keepStatements() {
    if (statements == null) {
      statements = ConcurrentHashMap.newKeySet();
    }
    return statements;
  }

  synchronized void writing(String sql) {
    if (statements != null) {
      statements.add(sql);
    }
  }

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

  /** Call before a write that goes straight to the job's connection. */
  void beforeDirectWrite() throws SQLException {
    SavepointConnection innermost = open.peekLast();
    if (innermost != null) {
      innermost.beforeDirectWrite();
    }
  }

  /** Notes a rollback to a point at which there had been that many. */
  synchronized void rolledBackTo(int earlier) {
    undone |= earlier != count;
  }

  synchronized boolean wereUndone() {
    return undone;
  }
}
