package dev.turnout.store;

import dev.turnout.connections.Database;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/**
 * Turnout's own database. Thread-safe, and shared by several processes. It opens when first used
 * and again after any failure; every call waits a bounded time and fails with {@link
 * StoreException}.
 */
public final class Store implements AutoCloseable {
  private final Connections connections;
  private final Clock clock;

  public Store(Database database) {
    this(database, Duration.ofSeconds(5));
  }

  public Store(Database database, Duration timeout) {
    this(database, timeout, new ClockTable(Engine.of(database), Clock.systemUTC()));
  }

  /** For a simulation, whose clock replaces the store's time altogether. */
  public Store(Database database, Duration timeout, Clock clock) {
    this(database, timeout, new Timekeeper.Simulated(clock));
  }

  Store(Database database, Duration timeout, Timekeeper timekeeper) {
    clock = timekeeper.clock();
    connections = new Connections(database, timeout, timekeeper);
  }

  /**
   * The clock that orders steps and evidence, in whole milliseconds. It never blocks or fails.
   * Reads and writes synchronize it with the database, and after the first it does not run
   * backwards. Until then it is the machine's clock, so a command should call {@link #now} first.
   */
  public Clock clock() {
    return clock;
  }

  /** The time by {@link #clock}, once the database has set it. Like any read, it can fail. */
  public Instant now() {
    return connections.read(Sql::now);
  }

  public History history() {
    return new History(connections);
  }

  public Heartbeats heartbeats() {
    return new Heartbeats(connections);
  }

  public Notes notes() {
    return new Notes(connections);
  }

  public Counts counts() {
    return new Counts(connections);
  }

  public Parked parked() {
    return new Parked(connections);
  }

  public Replayed replayed() {
    return new Replayed(connections);
  }

  public Copies copies() {
    return new Copies(connections);
  }

  public Evidence evidence() {
    return new Evidence(connections);
  }

  public Checkpoints checkpoints() {
    return new Checkpoints(connections);
  }

  public Readings readings() {
    return new Readings(connections);
  }

  public Cursors cursors() {
    return new Cursors(connections);
  }

  /** Applies retention. History, counts and parked messages never expire. */
  public void expire(Instant evidenceBefore, Instant copiesBefore) {
    connections.deleteWhere("blocks", "written_at < ?", evidenceBefore);
    connections.deleteWhere("readings", "read_at < ?", evidenceBefore);
    connections.deleteWhere("inert_copies", "copied_at < ?", copiesBefore);
    connections.write(
        sql -> sql.update("DELETE FROM heartbeats WHERE beat_at < ?", evidenceBefore));
  }

  @Override
  public void close() {
    connections.close();
  }
}
