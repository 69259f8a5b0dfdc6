package dev.turnout.store;

import dev.turnout.connections.Database;
import dev.turnout.store.tables.CheckpointTable;
import dev.turnout.store.tables.CopyTable;
import dev.turnout.store.tables.CountTable;
import dev.turnout.store.tables.CursorTable;
import dev.turnout.store.tables.ErasureTable;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.store.tables.HeartbeatTable;
import dev.turnout.store.tables.HistoryTable;
import dev.turnout.store.tables.NoteTable;
import dev.turnout.store.tables.ParkedTable;
import dev.turnout.store.tables.ReadingTable;
import dev.turnout.store.tables.ReplayedTable;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;

/**
 * Turnout's own database. Thread-safe, and shared by several processes. It opens when first used
 * and again after any failure; every call waits a bounded time and fails with {@link
 * StoreException}.
 */
public final class Store implements AutoCloseable {
  private final Database database;
  private final StoreConnections connections;
  private final Clock clock;

  public Store(Database database) {
    this(database, Duration.ofSeconds(5));
  }

  public Store(Database database, Duration timeout) {
    this(database, timeout, new ClockTable(StoreEngine.of(database), Clock.systemUTC()));
  }

  /** For a simulation, whose clock replaces the store's time altogether. */
  public Store(Database database, Duration timeout, Clock clock) {
    this.database = database;
    this.clock = clock;
    connections = new StoreConnections(database, timeout, clock, null);
  }

  Store(Database database, Duration timeout, ClockTable clockTable) {
    this.database = database;
    clock = clockTable.clock();
    connections = new StoreConnections(database, timeout, clock, clockTable);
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
    return connections.read(StoreStatements::now);
  }

  public HistoryTable history() {
    return new HistoryTable(connections);
  }

  public HeartbeatTable heartbeats() {
    return new HeartbeatTable(connections);
  }

  public NoteTable notes() {
    return new NoteTable(connections);
  }

  public CountTable counts() {
    return new CountTable(connections);
  }

  public ParkedTable parked() {
    return new ParkedTable(connections);
  }

  public ReplayedTable replayed() {
    return new ReplayedTable(connections);
  }

  public CopyTable copies() {
    return new CopyTable(connections);
  }

  public EvidenceTable evidence() {
    return new EvidenceTable(connections);
  }

  public CheckpointTable checkpoints() {
    return new CheckpointTable(connections);
  }

  public ReadingTable readings() {
    return new ReadingTable(connections);
  }

  public CursorTable cursors() {
    return new CursorTable(connections);
  }

  public ErasureTable erasure(String route) {
    return new ErasureTable(connections, route);
  }

  /**
   * Removes what was deleted from the store's files. Unlike other calls it takes as long as the
   * store is large, and other processes find the store locked meanwhile.
   */
  public void compact() {
    Compaction.run(database);
  }

  /** Fails unless this process has the keys that the stored data is encrypted with. */
  public void checkKeys() {
    connections.read(
        sql -> {
          connections.cipher().check(sql);
          return true;
        });
  }

  /** Applies retention. History, counts and parked messages never expire. */
  public void expire(Instant evidenceBefore, Instant copiesBefore) {
    connections.deleteWhere("blocks", "written_at < ?", evidenceBefore);
    connections.deleteWhere("readings", "read_at < ?", evidenceBefore);
    connections.deleteWhere("inert_copies", "copied_at < ?", copiesBefore);
    connections.update("DELETE FROM heartbeats WHERE beat_at < ?", evidenceBefore);
  }

  @Override
  public void close() {
    connections.close();
  }
}
