package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Named texts that a route's routers and commands share, such as the latch. They never expire. */
public final class NoteTable {
  /** A note's next text, and the entries of the history that go with it. */
  public record Edit(String note, List<HistoryEntry> changes) {}

  private final StoreConnections connections;

  public NoteTable(StoreConnections connections) {
    this.connections = connections;
  }

  /** Every route's note of that name, by route. */
  public Map<String, String> all(String name) {
    return connections
        .read(
            sql ->
                sql.list(
                    "SELECT route, note FROM notes WHERE name = ?",
                    row -> Map.entry(row.getString(1), row.getString(2)),
                    name))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public Optional<String> get(String route, String name) {
    return connections.read(sql -> get(sql, route, name));
  }

  public void put(String route, String name, String note) {
    connections.write(sql -> put(sql, route, name, note));
  }

  /** Reads and rewrites a note atomically, and returns the new text. */
  public String edit(String route, String name, Function<Optional<String>, Edit> editor) {
    return connections.transaction(
        sql -> {
          sql.lock("note " + name + " " + route);
          Edit edit = editor.apply(get(sql, route, name));
          put(sql, route, name, edit.note());
          for (HistoryEntry change : edit.changes()) {
            HistoryTable.add(sql, change);
          }
          return edit.note();
        });
  }

  private static Optional<String> get(StoreStatements sql, String route, String name)
      throws SQLException {
    return sql
        .list(
            "SELECT note FROM notes WHERE name = ? AND route = ?",
            row -> row.getString(1),
            name,
            route)
        .stream()
        .findFirst();
  }

  private static void put(StoreStatements sql, String route, String name, String note)
      throws SQLException {
    sql.update(
        "INSERT INTO notes (name, route, note) VALUES (?, ?, ?) ON CONFLICT (name, route) DO UPDATE SET note = excluded.note",
        name,
        route,
        note);
  }
}
