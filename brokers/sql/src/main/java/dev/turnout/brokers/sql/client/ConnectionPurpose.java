package dev.turnout.brokers.sql.client;

import dev.turnout.connections.Database;
import dev.turnout.connections.JdbcPool;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a connection is for. To spare the application's database, all routes on a table share a few
 * connections. Each table and purpose has its own pool, so that a lock stalls no other pool.
 */
public enum ConnectionPurpose {
  MOVING(8),
  INSERTING(4),
  LOOKING(4);

  private record Key(Database database, String table, ConnectionPurpose purpose) {}

  private record Shared(JdbcPool pool, Set<TableConnection> users) {}

  private static final Map<Key, Shared> POOLS = new HashMap<>();

  final int connections;

  ConnectionPurpose(int connections) {
    this.connections = connections;
  }

  JdbcPool join(Database database, String table, TableConnection user) {
    synchronized (POOLS) {
      Shared shared =
          POOLS.computeIfAbsent(
              new Key(database, table, this),
              first ->
                  new Shared(
                      new JdbcPool(
                          connections, SqlSession.TIMEOUT, () -> SqlSession.connect(database)),
                      new HashSet<>()));
      shared.users().add(user);
      return shared.pool();
    }
  }

  /** The last user to leave closes the pool. */
  void leave(Database database, String table, TableConnection user) {
    Key key = new Key(database, table, this);
    Shared shared;
    synchronized (POOLS) {
      shared = POOLS.get(key);
      if (shared == null || !shared.users().remove(user) || !shared.users().isEmpty()) {
        return;
      }
      POOLS.remove(key);
    }
    shared.pool().close();
  }
}
