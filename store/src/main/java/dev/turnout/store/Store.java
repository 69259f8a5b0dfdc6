package dev.turnout.store;

import dev.turnout.connections.Database;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;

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
    this(database, timeout, Clock.tickMillis(ZoneOffset.UTC));
  }

  /** For a simulation, whose clock replaces the store's time altogether. */
  public Store(Database database, Duration timeout, Clock clock) {
    this.clock = clock;
    connections = new Connections(database, timeout, clock);
  }

  /** The time that orders steps and evidence, in whole milliseconds. It never blocks or fails. */
  public Clock clock() {
    return clock;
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
