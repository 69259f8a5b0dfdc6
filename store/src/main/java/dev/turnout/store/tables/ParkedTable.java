package dev.turnout.store.tables;

import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Optional;

/** Messages that no live side could take. The store has the only copy, so they never expire. */
public record ParkedTable(StoreConnections connections) {
  /** A parked message, the side that it was meant for, and why that side refused it. */
  public record Item(Side side, String reason, StoredMessage message) {}

  /** How many there are for a side, and the highest id among them. */
  public record Extent(long count, long lastId) {}

  /** The message is on disk when this returns. */
  public void add(String route, Side side, String reason, Message message, Job job) {
    connections.write(
        sql -> {
          StoredMessage.Columns stored =
              StoredMessage.Columns.of(message, job.key(), connections.cipher().writer(sql));
          sql.update(
              "INSERT INTO parked (route, parked_at, side, reason, job_type, message_id, route_key, metadata, body) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
              route,
              sql.now(),
              side,
              reason,
              job.type(),
              job.id(),
              stored.key(),
              stored.metadata(),
              stored.body());
        });
  }

  /** Removes a parked message once a live side has confirmed it. */
  public void remove(long id) {
    connections.update("DELETE FROM parked WHERE id = ?", id);
  }

  public long count(String route) {
    return connections.number("SELECT count(*) FROM parked WHERE route = ?", route);
  }

  public Extent extent(String route, Side side) {
    String query = "SELECT count(*), max(id) FROM parked WHERE route = ? AND side = ?";
    return connections
        .first(query, row -> new Extent(row.getLong(1), row.getLong(2)), route, side)
        .orElseThrow();
  }

  /** The next message after that id. They are read singly, as most are parked for their size. */
  public Optional<Item> after(String route, long id) {
    return connections.first(
        "SELECT * FROM parked WHERE route = ? AND id > ? ORDER BY id LIMIT 1",
        this::item,
        route,
        id);
  }

  private Item item(ResultSet row) throws SQLException {
    return new Item(
        StoreStatements.side(row),
        row.getString("reason"),
        StoredMessage.read(row, "parked_at", connections.cipher()));
  }
}
