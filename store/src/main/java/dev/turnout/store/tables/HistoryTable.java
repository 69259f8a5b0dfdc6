package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** What changed on each route, when and why. */
public final class HistoryTable {
  private final StoreConnections connections;

  public HistoryTable(StoreConnections connections) {
    this.connections = connections;
  }

  public void add(HistoryEntry change) {
    connections.write(sql -> add(sql, change));
  }

  static void add(StoreStatements sql, HistoryEntry change) throws SQLException {
    sql.update(
        "INSERT INTO history (changed_at, route, share, mirror, cause, description, starts_step) VALUES (?, ?, ?, ?, ?, ?, ?)",
        change.at(),
        change.route(),
        change.share(),
        change.mirror(),
        change.cause(),
        change.text(),
        change.startsStep());
  }

  /** The last entries, oldest first. */
  public List<HistoryEntry> last(String route, int count) {
    return select(
        "id IN (SELECT id FROM history WHERE route = ? ORDER BY id DESC LIMIT ?) ORDER BY changed_at, id",
        route,
        count);
  }

  /** Oldest first; {@code to} is included. */
  public List<HistoryEntry> between(String route, Instant from, Instant to) {
    return select(
        "route = ? AND changed_at BETWEEN ? AND ? ORDER BY changed_at, id", route, from, to);
  }

  private List<HistoryEntry> select(String condition, Object... values) {
    return connections.read(
        sql -> sql.list("SELECT * FROM history WHERE " + condition, HistoryTable::change, values));
  }

  private static HistoryEntry change(ResultSet row) throws SQLException {
    return new HistoryEntry(
        StoreStatements.instant(row, "changed_at"),
        row.getString("route"),
        StoreStatements.decimal(row, "share"),
        StoreStatements.decimal(row, "mirror"),
        row.getString("cause"),
        row.getString("description"),
        row.getBoolean("starts_step"));
  }
}
