package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import java.util.Optional;

/** The guard's saved state for each route, so that a restart need not read a step again. */
public final class CheckpointTable {
  private static final String PUT =
      """
      INSERT INTO checkpoints (route, data) VALUES (?, ?)
      ON CONFLICT (route) DO UPDATE SET data = excluded.data
      """;

  private final StoreConnections connections;

  public CheckpointTable(StoreConnections connections) {
    this.connections = connections;
  }

  public void put(String route, byte[] data) {
    connections.write(sql -> sql.update(PUT, route, data));
  }

  public Optional<byte[]> get(String route) {
    return connections
        .read(
            sql ->
                sql.list(
                    "SELECT data FROM checkpoints WHERE route = ?", row -> row.getBytes(1), route))
        .stream()
        .findFirst();
  }
}
