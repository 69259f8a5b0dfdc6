package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.blocks.BlockReader;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Erases one key's data from a route's tables. Every transaction is short, so routers can go on.
 */
public record ErasureTable(StoreConnections connections, String route) {
  /** How many ids one search for a key covers, since no index has the key. */
  private static final int SEARCHED = 5000;

  /** Replaces a block's content with what the function makes of it, unless it has expired. */
  public void rewriteBlock(long id, Function<BlockReader, byte[]> rewrite) {
    String update = "UPDATE blocks SET data = ?, size_bytes = ? WHERE id = ? AND data = ?";
    while (true) {
      Optional<byte[]> old =
          connections.first("SELECT data FROM blocks WHERE id = ?", row -> row.getBytes(1), id);
      if (old.isEmpty()) {
        return;
      }
      byte[] next = rewrite.apply(new BlockReader(old.get(), 0));
      if (Arrays.equals(next, old.get())
          || connections.update(update, next, next.length, id, old.get()) > 0) {
        return;
      }
    }
  }

  public long deleteCopies(String key) {
    return delete("inert_copies", key);
  }

  public long deleteParked(String key) {
    return delete("parked", key);
  }

  public long countParked(String key) {
    return connections.number(
        "SELECT count(*) FROM parked WHERE route = ? AND route_key = ?", route, key);
  }

  private long delete(String table, String key) {
    String rows = " FROM " + table + " WHERE id >= ? AND id < ? AND route = ? AND route_key = ?";
    String next = "SELECT min(id) FROM " + table + " WHERE id >= ?";
    long last = connections.number("SELECT max(id) FROM " + table);
    long deleted = 0;
    for (long from = connections.number(next, 0);
        from > 0 && from <= last;
        from = connections.number(next, from + SEARCHED)) {
      Object[] values = {from, from + SEARCHED, route, key};
      if (connections.number("SELECT count(*)" + rows, values) > 0) {
        deleted += connections.update("DELETE" + rows, values);
      }
    }
    return deleted;
  }

  public void rewriteHistory(UnaryOperator<String> rewrite) {
    for (Map.Entry<Long, String> entry :
        connections.list(
            "SELECT id, description FROM history WHERE route = ?",
            row -> Map.entry(row.getLong(1), row.getString(2)),
            route)) {
      String text = rewrite.apply(entry.getValue());
      if (!text.equals(entry.getValue())) {
        connections.update("UPDATE history SET description = ? WHERE id = ?", text, entry.getKey());
      }
    }
  }

  public void rewriteNotes(UnaryOperator<String> rewrite) {
    NoteTable notes = new NoteTable(connections);
    for (String name :
        connections.list(
            "SELECT name FROM notes WHERE route = ?", row -> row.getString(1), route)) {
      if (notes.get(route, name).filter(note -> !rewrite.apply(note).equals(note)).isPresent()) {
        notes.edit(
            route, name, note -> new NoteTable.Edit(rewrite.apply(note.orElseThrow()), List.of()));
      }
    }
  }
}
