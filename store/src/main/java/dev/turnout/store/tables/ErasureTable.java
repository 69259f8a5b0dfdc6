package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.blocks.BlockReader;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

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
      byte[] plain = connections.cipher().decrypt(old.get());
      byte[] next = rewrite.apply(new BlockReader(plain, 0));
      if (Arrays.equals(next, plain)
          || connections.transaction(
                  sql ->
                      sql.update(
                          update,
                          connections.cipher().writer(sql).encrypt(next),
                          next.length,
                          id,
                          old.get()))
              > 0) {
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
    return search("parked", key, List::size);
  }

  private long delete(String table, String key) {
    return search(
        table,
        key,
        ids ->
            connections.update(
                "DELETE FROM %s WHERE id IN (%s)"
                    .formatted(
                        table,
                        ids.stream().map(String::valueOf).collect(Collectors.joining(",")))));
  }

  /** Sums the action over the key's messages. An encrypted one has its key within its metadata. */
  private long search(String table, String key, ToLongFunction<List<Long>> action) {
    String rows =
        "SELECT id, route_key, metadata FROM "
            + table
            + " WHERE id >= ? AND id < ? AND route = ? AND (route_key = ? OR route_key IS NULL)";
    String next = "SELECT min(id) FROM " + table + " WHERE id >= ?";
    long last = connections.number("SELECT max(id) FROM " + table);
    long sum = 0;
    for (long from = connections.number(next, 0);
        from > 0 && from <= last;
        from = connections.number(next, from + SEARCHED)) {
      List<Long> ids =
          connections
              .list(
                  rows,
                  row -> hasKey(row, key) ? row.getLong(1) : 0,
                  from,
                  from + SEARCHED,
                  route,
                  key)
              .stream()
              .filter(id -> id > 0)
              .toList();
      sum += ids.isEmpty() ? 0 : action.applyAsLong(ids);
    }
    return sum;
  }

  private boolean hasKey(ResultSet row, String key) throws SQLException {
    return row.getString("route_key") != null
        || key.equals(StoredMessage.Columns.keyIn(row.getBytes("metadata"), connections.cipher()));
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
