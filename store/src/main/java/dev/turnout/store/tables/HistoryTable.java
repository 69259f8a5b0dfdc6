package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;

/** What changed on each route, when and why. */
public record HistoryTable(StoreConnections connections) {

  public void add(HistoryEntry entry) {
    connections.write(sql -> add(sql, entry));
  }

  static void add(StoreStatements sql, HistoryEntry entry) throws SQLException {
    sql.update(
        "INSERT INTO history (changed_at, route, share, mirror, cause, description, starts_step) VALUES (?, ?, ?, ?, ?, ?, ?)",
        entry.at(),
        entry.route(),
        entry.share(),
        entry.mirror(),
        entry.cause(),
        entry.text(),
        entry.startsStep());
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
    return connections.list(
        "SELECT * FROM history WHERE " + condition, HistoryTable::entry, values);
  }

  private static HistoryEntry entry(ResultSet row) throws SQLException {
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
