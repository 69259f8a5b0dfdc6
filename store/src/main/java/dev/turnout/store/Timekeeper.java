package dev.turnout.store;

import java.sql.SQLException;
import java.time.Clock;

/** Keeps a process on the store's time, as a side effect of using the store. Thread-safe. */
interface Timekeeper {
  /** A simulation's time, which the database neither sets nor learns. */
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
