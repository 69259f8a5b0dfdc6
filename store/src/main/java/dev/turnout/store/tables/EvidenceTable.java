package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import dev.turnout.store.blocks.Block;
import dev.turnout.store.blocks.BlockReader;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Stores the ledger and the outcomes as append-only blocks, because a row per message could not
 * keep up with the router. Nothing is joined or de-duplicated here.
 */
public record EvidenceTable(StoreConnections connections) {
  /** The blocks that overlap a period, in the order in which they were written. */
  public record Selection(List<Page> pages) {
    public long bytes() {
      return pages.stream().mapToLong(Page::bytes).sum();
    }

    /** Zero when there is no block. */
    public long lastId() {
      return pages.stream().flatMapToLong(page -> LongStream.of(page.ids())).max().orElse(0);
    }
  }

  /** As many blocks as are read in one query. */
  public record Page(long[] ids, long bytes) {}

  private static final String SAME_BLOCKS =
      "SELECT data FROM blocks WHERE route = ? AND last_at = ? AND first_at = ?";
  private static final String SET_BACK = "clock set back";
  private static final int PAGE_BLOCKS = 500;
  private static final long PAGE_BYTES = 2 << 20;

  /** Stores the blocks and adds to the route's totals, in one transaction. */
  public void append(String route, List<Block> blocks, List<MessageCount> counts) {
    connections.write(
        sql -> {
          insert(sql, route, blocks);
          CountTable.add(sql, route, counts);
        });
  }

  /** Retries a failed append, unless it did commit and only the database's answer was lost. */
  public void appendAgain(String route, List<Block> blocks, List<MessageCount> counts) {
    Block first = blocks.get(0);
    connections.write(
        sql -> {
          lock(sql, route);
          if (sql
              .list(SAME_BLOCKS, row -> row.getBytes(1), route, first.lastAt(), first.firstAt())
              .stream()
              .map(connections.cipher()::decrypt)
              .noneMatch(data -> Arrays.equals(data, first.data()))) {
            insert(sql, route, blocks);
            CountTable.add(sql, route, counts);
          }
        });
  }

  /** Stores nothing and returns false when another process moved the cursor first. */
  public boolean append(String route, List<Block> blocks, CursorTable.Move cursor) {
    return connections.transaction(
        sql -> {
          boolean moved = CursorTable.move(sql, route, cursor);
          insert(sql, route, moved ? blocks : List.of());
          return moved;
        });
  }

  /** Notes that all blocks so far are from before the clock was set back to this time. */
  public static void markSetBack(StoreStatements sql, Instant now) throws SQLException {
    long lastId = sql.number("SELECT COALESCE(MAX(id), 0) FROM blocks");
    sql.update(NoteTable.PUT, SET_BACK, "", now.toEpochMilli() + " " + lastId);
  }

  /** The last block that is older than a period which begins then, whatever its own times say. */
  public long lastBeforeSetBack(Instant since) {
    return new NoteTable(connections)
        .get("", SET_BACK)
        .map(note -> note.split(" "))
        .filter(fields -> Long.parseLong(fields[0]) <= since.toEpochMilli())
        .map(fields -> Long.parseLong(fields[1]))
        .orElse(0L);
  }

  /** Takes only blocks with an id above {@code after}, which is zero for all. */
  public Selection select(String route, Instant from, Instant to, long after) {
    // "+ 0" keeps the planner on the period's index, away from a scan of the blocks themselves.
    return selectWhere(
        "route = ? AND last_at >= ? AND first_at <= ? AND id + 0 > ?", route, from, to, after);
  }

  /** Selects the blocks written after that id. The cost does not grow with the earlier ones. */
  public Selection after(String route, long id) {
    return selectWhere("route = ? AND id > ?", route, id);
  }

  private Selection selectWhere(String condition, Object... values) {
    String query = "SELECT id, size_bytes FROM blocks WHERE " + condition + " ORDER BY id";
    List<long[]> sizes =
        connections.list(query, row -> new long[] {row.getLong(1), row.getLong(2)}, values);
    List<Page> pages = new ArrayList<>();
    int start = 0;
    long bytes = 0;
    for (int end = 1; end <= sizes.size(); end++) {
      bytes += sizes.get(end - 1)[1];
      if (end == sizes.size() || bytes >= PAGE_BYTES || end - start == PAGE_BLOCKS) {
        pages.add(
            new Page(sizes.subList(start, end).stream().mapToLong(s -> s[0]).toArray(), bytes));
        start = end;
        bytes = 0;
      }
    }
    return new Selection(pages);
  }

  /** Reads one page. A single long read would keep SQLite from checkpointing its log. */
  public List<BlockReader> read(Page page) {
    String ids =
        LongStream.of(page.ids()).mapToObj(Long::toString).collect(Collectors.joining(","));
    return connections.list(
        "SELECT data, written_at FROM blocks WHERE id IN (" + ids + ") ORDER BY id",
        row -> new BlockReader(connections.cipher().decrypt(row.getBytes(1)), row.getLong(2)));
  }

  /** Makes a route's block ids commit in order, so that a reader that resumes misses none. */
  private static void lock(StoreStatements sql, String route) throws SQLException {
    sql.lock("blocks " + route);
  }

  void insert(StoreStatements sql, String route, List<Block> blocks) throws SQLException {
    lock(sql, route);
    if (blocks.isEmpty()) {
      return;
    }
    StoreCipher.Writer cipher = connections.cipher().writer(sql);
    Instant now = sql.now();
    sql.batch(
        "INSERT INTO blocks (route, first_at, last_at, written_at, size_bytes, data) VALUES (?, ?, ?, ?, ?, ?)",
        blocks,
        b ->
            StoreStatements.values(
                route, b.firstAt(), b.lastAt(), now, b.data().length, cipher.encrypt(b.data())));
  }
}
