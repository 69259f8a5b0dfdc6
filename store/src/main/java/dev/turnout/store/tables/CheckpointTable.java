package dev.turnout.store.tables;

import dev.turnout.store.StoreConnections;
import dev.turnout.store.StoreStatements;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;

/** The guard's saved state for each route, so that a restart need not read a step again. */
public record CheckpointTable(StoreConnections connections) {
  private static final String GET = "SELECT data FROM checkpoints WHERE route = ?";
  private static final String PUT =
      """
      INSERT INTO checkpoints (route, data) VALUES (?, ?)
      ON CONFLICT (route) DO UPDATE SET data = excluded.data
      """;
  private static final String ERASURES = "erasures";

  /**
   * Stores nothing if a key was erased meanwhile, since the data could bring it back.
   *
   * @param erasures what {@link #erasures} gave before the evidence was read
   */
  public void put(String route, byte[] data, long erasures) {
    connections.write(
        sql -> {
          lock(sql, route);
          if (erasures(sql, route) == erasures) {
            sql.update(PUT, route, connections.cipher().writer(sql).encrypt(data));
          }
        });
  }

  /** Empty too if its key is no longer in use, since it can be rebuilt from the evidence. */
  public Optional<byte[]> get(String route) {
    return decrypted(stored(route));
  }

  private Optional<byte[]> stored(String route) {
    return connections.first(GET, row -> row.getBytes(1), route);
  }

  private Optional<byte[]> decrypted(Optional<byte[]> stored) {
    return stored.filter(connections.cipher()::hasKeyOf).map(connections.cipher()::decrypt);
  }

  /** How often {@link #erase} has run. A guard that sees it change must drop what it has read. */
  public long erasures(String route) {
    return connections.read(sql -> erasures(sql, route));
  }

  /** Replaces the checkpoint with what the function gives, or deletes it if that is empty. */
  public void erase(String route, Function<byte[], Optional<byte[]>> rewrite) {
    Optional<byte[]> old;
    do {
      old = stored(route);
    } while (!replace(route, old, decrypted(old).flatMap(rewrite)));
  }

  private boolean replace(String route, Optional<byte[]> old, Optional<byte[]> next) {
    return connections.transaction(
        sql -> {
          lock(sql, route);
          Optional<byte[]> present = sql.first(GET, row -> row.getBytes(1), route);
          if (!Arrays.equals(present.orElse(null), old.orElse(null))) {
            return false;
          }
          if (next.isPresent()) {
            sql.update(PUT, route, connections.cipher().writer(sql).encrypt(next.get()));
          } else {
            sql.update("DELETE FROM checkpoints WHERE route = ?", route);
          }
          sql.update(NoteTable.PUT, ERASURES, route, Long.toString(erasures(sql, route) + 1));
          return true;
        });
  }

  private static long erasures(StoreStatements sql, String route) throws SQLException {
    return sql.number(
        "SELECT CAST(note AS BIGINT) FROM notes WHERE name = ? AND route = ?", ERASURES, route);
  }

  private static void lock(StoreStatements sql, String route) throws SQLException {
    sql.lock("checkpoint " + route);
  }
}
