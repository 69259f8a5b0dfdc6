package dev.turnout.brokers.sql;

import dev.turnout.connections.Database;
import dev.turnout.connections.Pool;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a connection is for. To spare the application's database, all routes on a table share a few
 * connections. Each table and purpose has its own pool, so that a lock stalls no other pool.
 */
enum Purpose {
  MOVING(8),
  INSERTING(4),
  LOOKING(4);

  private record Key(Database database, String table, Purpose purpose) {}

  private record Shared(Pool pool, Set<Link> users) {}

  private static final Map<Key, Shared> POOLS = new HashMap<>();

  final int connections;

  Purpose(int connections) {
    this.connections = connections;
  }

  Pool join(Database database, String table, Link user) {
    synchronized (POOLS) {
      Shared shared =
          POOLS.computeIfAbsent(
              new Key(database, table, this),
              first ->
                  new Shared(
                      new Pool(connections, Session.TIMEOUT, () -> Session.connect(database)),
                      new HashSet<>()));
      shared.users().add(user);
      return shared.pool();
    }
  }

  /** The last user to leave closes the pool. */
  void leave(Database database, String table, Link user) {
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
