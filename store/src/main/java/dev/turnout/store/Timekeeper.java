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

  /** Called outside any transaction, before every read and write. */
  void beforeUse(Sql sql) throws SQLException;

  /** Called outside any transaction, after {@link #beforeUse}. */
  void beforeWrite(Sql sql) throws SQLException;
}
