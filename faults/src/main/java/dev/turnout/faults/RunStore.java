package dev.turnout.faults;

import static java.util.Objects.requireNonNull;

import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The store that a run's routers share, and the ways to break it. Each gives the way to mend it.
 */
final class RunStore implements AutoCloseable {
  private static final Map<TestBroker, PostgresServer> SERVERS = new ConcurrentHashMap<>();

  private final TestDatabase database;
  private final Wire wire;

  /** A broker's runs take turns, so they can share a server and still stop it. */
  RunStore(TestBroker broker, boolean postgres) {
    database =
        postgres
            ? SERVERS.computeIfAbsent(broker, unused -> new PostgresServer(false)).newDatabase()
            : TestDatabase.Kind.SQLITE.create();
    wire = new Wire(database.url());
  }

  String yaml() {
    return "store: \"" + wire.divert(database.url()) + "\"\n";
  }

  Runnable stop() {
    DatabaseServer server = requireNonNull(database.server());
    server.stop();
    return server::start;
  }

  Runnable silence(boolean tellRouter) {
    wire.silence();
    return () -> wire.mend(tellRouter);
  }

  Runnable lock() {
    try {
      Connection holder = database.connect();
      // On SQLite this begins a transaction that holds the write lock.
      holder.setAutoCommit(false);
      if (database.server() != null) {
        lockEachTable(holder);
      }
      return () -> release(holder);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private static void release(Connection holder) {
    try {
      holder.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** PostgreSQL answers each write with its error for a full disk. SQLite's writes really fail. */
  Runnable fill(List<Replica> replicas) {
    if (database.server() == null) {
      replicas.forEach(replica -> replica.fillDisk(true));
      return () -> replicas.forEach(replica -> replica.fillDisk(false));
    }
    String function =
        "CREATE OR REPLACE FUNCTION disk() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN %s; END'";
    database.execute(function.formatted("RETURN NULL"));
    for (String table :
        database.column("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")) {
      database.execute(
          "CREATE OR REPLACE TRIGGER disk BEFORE INSERT OR UPDATE ON "
              + table
              + " EXECUTE FUNCTION disk()");
    }
    database.execute(function.formatted("RAISE disk_full"));
    return () -> database.execute(function.formatted("RETURN NULL"));
  }

  /** Starts over when it meets a router's transaction that takes the tables in another order. */
  private static void lockEachTable(Connection connection) throws SQLException {
    TestDatabase.query(
        connection,
        """
        DO $$ DECLARE name text; BEGIN LOOP BEGIN
          FOR name IN SELECT tablename FROM pg_tables WHERE schemaname = current_schema() LOOP
            EXECUTE format('LOCK TABLE %I IN EXCLUSIVE MODE', name);
          END LOOP;
          RETURN;
        EXCEPTION WHEN deadlock_detected THEN NULL; END; END LOOP; END $$""");
  }

  @Override
  public void close() {
    wire.close();
  }
}
