package dev.turnout.brokers.sql.client;

/**
 * What a connection is for. To spare the application's database, all routes on a table share a few
 * connections. Each table and purpose has its own pool, so that a lock stalls no other pool.
 */
public enum ConnectionPurpose {
  MOVING(8),
  INSERTING(4),
  LOOKING(4);

  final int connections;

  ConnectionPurpose(int connections) {
    this.connections = connections;
  }
}
