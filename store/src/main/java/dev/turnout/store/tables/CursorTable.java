package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far each reader of outcome files and dead letters has got. A cursor moves in the transaction
 * that stores what was read, and only if it still has the value that its reader saw. So several
 * processes can read one source without counting anything twice.
 */
public record CursorTable(StoreConnections connections) {
  /** A compare-and-set of a cursor. {@code from} is null for one that does not exist yet. */
  public record Move(String name, @Nullable String from, String to) {}

  public Optional<String> get(String route, String name) {
    return connections.first(
        "SELECT place FROM cursors WHERE route = ? AND name = ?",
        row -> row.getString(1),
        route,
        name);
  }

  /** False when another reader moved it first. */
  static boolean move(StoreStatements sql, String route, Move move) throws SQLException {
    if (move.from() == null) {
      String insert =
          "INSERT INTO cursors (route, name, place) VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
      return sql.update(insert, route, move.name(), move.to()) == 1;
    }
    String update = "UPDATE cursors SET place = ? WHERE route = ? AND name = ? AND place = ?";
    return sql.update(update, move.to(), route, move.name(), move.from()) == 1;
  }
}
