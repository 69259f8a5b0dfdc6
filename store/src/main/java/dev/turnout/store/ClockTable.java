package dev.turnout.store;

import dev.turnout.store.tables.EvidenceTable;
import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;

/** Keeps a store's processes on the database's clock, and stores the latest time as the "mark". */
final class ClockTable {
  private static final Duration READ_EVERY = Duration.ofMillis(250);

  /** Routers update the mark every second, so a gap this long is recorded as an outage. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  private static final String MARK =
      """
      UPDATE clock SET mark_at = ?,
        silent_from = CASE WHEN mark_at < ? THEN mark_at ELSE silent_from END,
        silent_until = CASE WHEN mark_at < ? THEN ? ELSE silent_until END
      WHERE mark_at < ? OR mark_at > ?
      """;

  private record Row(Instant database, Instant mark) {}

  private final StoreEngine engine;
  private final InstantSource machine;
  private final SteadyClock time;

  private volatile boolean markIsAhead;
  private volatile long readDue = System.nanoTime();
  private volatile long markDue = System.nanoTime();

  ClockTable(StoreEngine engine, InstantSource machine) {
    this.engine = engine;
    this.machine = machine;
    time = new SteadyClock(machine, System::nanoTime);
  }

  Clock clock() {
    return time.withZone(ZoneOffset.UTC);
  }

  /** Runs before every read and write. On PostgreSQL a transaction is open, with no writes yet. */
  void beforeUse(StoreStatements sql) throws SQLException {
    long began = System.nanoTime();
    if (began - readDue >= 0) {
      for (Row row :
          sql.list(
              engine.clockQuery,
              row -> new Row(engine.time(row, machine), StoreStatements.instant(row, "mark_at")))) {
        time.follow(row.database(), row.mark());
        markIsAhead = row.mark().isAfter(row.database().plus(SteadyClock.LONGEST_LEAD));
      }
      readDue = began + READ_EVERY.toNanos();
    }
  }

  /** Runs after {@link #beforeUse}, and commits the mark before the write itself begins. */
  void beforeWrite(StoreStatements sql) throws SQLException {
    long began = System.nanoTime();
    if (began - markDue >= 0) {
      Instant now = time.instant();
      Instant silent = now.minus(SILENCE);
      Instant mistaken = now.plus(SteadyClock.LONGEST_LEAD);
      // Commit before setting markDue: other writers then assume that the mark is stored.
      sql.inTransaction(
          own -> {
            if (markIsAhead) {
              // Dead routers would otherwise count as alive, and keep their leases, for days.
              own.update("DELETE FROM heartbeats WHERE beat_at > ?", mistaken);
              own.update("DELETE FROM leases WHERE ends_at > ?", mistaken);
              EvidenceTable.markSetBack(own, now.minus(SILENCE));
            }
            return own.update(MARK, now, silent, silent, now, now, mistaken);
          });
      markDue = began + SteadyClock.MARK_EVERY.toNanos();
    }
  }
}
