package dev.turnout.store;

import java.sql.SQLException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;

/** Shares one time among a store's processes: the database's clock, and a mark of its latest. */
final class ClockTable implements Timekeeper {
  private static final Duration READ_EVERY = Duration.ofMillis(250);

  /** A running router moves the mark every second, so this long without a move is an outage. */
  private static final Duration SILENCE = Duration.ofSeconds(10);

  private static final String MARK =
      """
      UPDATE clock SET mark_at = ?,
        silent_from = CASE WHEN mark_at < ? THEN mark_at ELSE silent_from END,
        silent_until = CASE WHEN mark_at < ? THEN ? ELSE silent_until END
      WHERE mark_at < ? OR mark_at > ?
      """;

  private record Row(Instant database, Instant mark) {}

  private final Engine engine;
  private final InstantSource machine;
  private final SteadyTime time;
  private final Clock clock;
  private volatile long readDue = System.nanoTime();
  private volatile long markDue = System.nanoTime();

  ClockTable(Engine engine, InstantSource machine) {
    this.engine = engine;
    this.machine = machine;
    time = new SteadyTime(machine, System::nanoTime);
    clock = time.withZone(ZoneOffset.UTC);
  }

  @Override
  public Clock clock() {
    return clock;
  }

  @Override
  public void beforeUse(Sql sql) throws SQLException {
    long began = System.nanoTime();
    if (began - readDue >= 0) {
      for (Row row :
          sql.list(
              engine.clockQuery,
              row -> new Row(engine.time(row, machine), Sql.instant(row, "mark_at")))) {
        time.follow(row.database(), row.mark());
      }
      readDue = began + READ_EVERY.toNanos();
    }
  }

  @Override
  public void beforeWrite(Sql sql) throws SQLException {
    long began = System.nanoTime();
    if (began - markDue >= 0) {
      Instant now = clock.instant();
      Instant silent = now.minus(SILENCE);
      Instant mistaken = now.plus(SteadyTime.LONGEST_LEAD);
      // Committed first, because other writers rely on the mark as soon as it is no longer due.
      sql.inTransaction(own -> own.update(MARK, now, silent, silent, now, now, mistaken));
      markDue = began + SteadyTime.MARK_EVERY.toNanos();
    }
  }
}
