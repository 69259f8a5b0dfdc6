package dev.turnout.store;

import java.sql.SQLException;
import java.time.Clock;

/** Synchronizes a process's clock with the store's whenever the store is used. Thread-safe. */
interface ClockSync {
  /** A simulation's clock, which is never read from or written to the database. */
  record Simulated(Clock clock) implements ClockSync {
    @Override
    public void beforeUse(StoreStatements sql) {}

    @Override
    public void beforeWrite(StoreStatements sql) {}
  }

  Clock clock();

  /**
   * Called before every read and write. On PostgreSQL a transaction is open, with no writes yet.
   */
  void beforeUse(StoreStatements sql) throws SQLException;

  /** Called after {@link #beforeUse}, and commits what it writes before the write itself begins. */
  void beforeWrite(StoreStatements sql) throws SQLException;
}
