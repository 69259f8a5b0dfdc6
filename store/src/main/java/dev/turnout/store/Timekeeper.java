package dev.turnout.store;

import java.sql.SQLException;
import java.time.Clock;

/** Synchronizes a process's clock with the store's whenever the store is used. Thread-safe. */
interface Timekeeper {
  /** A simulation's clock, which is never read from or written to the database. */
  record Simulated(Clock clock) implements Timekeeper {
    @Override
    public void beforeUse(Sql sql) {}

    @Override
    public void beforeWrite(Sql sql) {}
  }

  Clock clock();

  /**
   * Called before every read and write. On PostgreSQL a transaction is open, with no writes yet.
   */
  void beforeUse(Sql sql) throws SQLException;

  /** Called after {@link #beforeUse}, and commits what it writes before the write itself begins. */
  void beforeWrite(Sql sql) throws SQLException;
}
