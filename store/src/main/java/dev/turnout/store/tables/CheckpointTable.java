package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import java.util.Optional;

/** The guard's saved state for each route, so that a restart need not read a step again. */
public record CheckpointTable(StoreConnections connections) {
  private static final String PUT =
      """
      INSERT INTO checkpoints (route, data) VALUES (?, ?)
      ON CONFLICT (route) DO UPDATE SET data = excluded.data
      """;

  public void put(String route, byte[] data) {
    connections.update(PUT, route, data);
  }

  public Optional<byte[]> get(String route) {
    return connections.first(
        "SELECT data FROM checkpoints WHERE route = ?", row -> row.getBytes(1), route);
  }
}
