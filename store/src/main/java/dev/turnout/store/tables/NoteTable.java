package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Named texts that a route's routers and commands share, such as the latch. They never expire. */
public record NoteTable(StoreConnections connections) {
  /** A note's next text, and the entries of the history that go with it. */
  public record Edit(String note, List<HistoryEntry> changes) {}

  private static final String GET = "SELECT note FROM notes WHERE name = ? AND route = ?";
  static final String PUT =
      "INSERT INTO notes (name, route, note) VALUES (?, ?, ?) ON CONFLICT (name, route) DO UPDATE SET note = excluded.note";

  /** Every route's note of that name, by route. */
  public Map<String, String> all(String name) {
    return connections
        .list(
            "SELECT route, note FROM notes WHERE name = ?",
            row -> Map.entry(row.getString(1), row.getString(2)),
            name)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  public Optional<String> get(String route, String name) {
    return connections.first(GET, row -> row.getString(1), name, route);
  }

  public void put(String route, String name, String note) {
    connections.update(PUT, name, route, note);
  }

  /** Reads and rewrites a note atomically, and returns the new text. */
  public String edit(String route, String name, Function<Optional<String>, Edit> editor) {
    return connections.transaction(
        sql -> {
          sql.lock("note " + name + " " + route);
          Edit edit = editor.apply(sql.first(GET, row -> row.getString(1), name, route));
          sql.update(PUT, name, route, edit.note());
          for (HistoryEntry entry : edit.changes()) {
            HistoryTable.add(sql, entry);
          }
          return edit.note();
        });
  }
}
