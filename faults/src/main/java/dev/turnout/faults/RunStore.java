package dev.turnout.faults;

import static java.util.Objects.requireNonNull;

import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The store that a run's routers share, and the ways to break it. Each gives the way to mend it.
 */
final class RunStore implements AutoCloseable {
  private static final Map<Deployment, PostgresServer> SERVERS = new ConcurrentHashMap<>();

  /** A server of the run's own, since it does not come back from a failover. */
  private record Pair(PostgresServer primary, PostgresServer standby) {}

  private final @Nullable Pair pair;
  private final String url;

  /** For each router, one to each server. */
  private final List<List<NetworkProxy>> wires;

  private TestDatabase database;

  /** A broker's runs take turns, so they can share a server and still stop it. */
  RunStore(FaultSchedule schedule) {
    List<String> servers = new ArrayList<>();
    if (schedule.has(Trouble.STORE_FAILOVER) || schedule.has(Trouble.STORE_FAILOVER_LAGGING)) {
      PostgresServer primary = new PostgresServer(false);
      database = primary.newDatabase();
      pair = new Pair(primary, primary.standby());
      servers.add("127.0.0.1:" + pair.standby().port());
      url = database.url().replace("@", "@" + servers.get(0) + ",");
    } else {
      database =
          schedule.postgres()
              ? SERVERS
                  .computeIfAbsent(schedule.deployment(), unused -> new PostgresServer(false))
                  .newDatabase()
              : TestDatabase.Kind.SQLITE.create();
      pair = null;
      url = database.url();
    }
    servers.add(database.url());
    wires =
        Stream.generate(() -> servers.stream().map(NetworkProxy::new).toList())
            .limit(schedule.replicas())
            .toList();
  }

  String yaml(int router) {
    String diverted = url;
    for (NetworkProxy wire : wires.get(router)) {
      diverted = wire.divert(diverted);
    }
    return "store: \"" + diverted + "\"\n";
  }

  Runnable stop() {
    DatabaseServer server = requireNonNull(database.server());
    server.stop();
    return server::start;
  }

  Runnable silence(boolean tellRouter) {
    return disturb(allWires(), NetworkProxy::silence, tellRouter);
  }

  Runnable cutOff(int router, boolean silently, boolean tellRouter) {
    return disturb(
        wires.get(router), silently ? NetworkProxy::silence : NetworkProxy::cut, tellRouter);
  }

  private static Runnable disturb(
      List<NetworkProxy> hit, Consumer<NetworkProxy> fault, boolean tellRouter) {
    hit.forEach(fault);
    return () -> hit.forEach(wire -> wire.mend(tellRouter));
  }

  private List<NetworkProxy> allWires() {
    return wires.stream().flatMap(List::stream).toList();
  }

  /** Stops the primary. The mend promotes a standby that has everything. */
  Runnable failOver() {
    Pair servers = requireNonNull(pair);
    servers.standby().catchUpWith(servers.primary());
    // A clean shutdown sends the rest.
    servers.primary().stop();
    return () -> promote(servers);
  }

  /** The mend promotes a standby that has nothing of what is stored from now on. */
  Runnable lag() {
    Pair servers = requireNonNull(pair);
    servers.standby().catchUpWith(servers.primary());
    servers.standby().fallBehind();
    return () -> {
      servers.primary().stop();
      promote(servers);
    };
  }

  private void promote(Pair servers) {
    servers.standby().promote();
    database = servers.standby().database(database.name());
  }

  /** How many routers have written to it since then. */
  int routersHeardSince(Instant time) {
    return database
        .column("SELECT router FROM heartbeats WHERE beat_at > ?", time.toEpochMilli())
        .size();
  }

  /**
   * Only while no router runs.
   *
   * @param keepFile whether SQLite's file is emptied, and not deleted
   */
  void lose(boolean keepFile) {
    DatabaseServer server = database.server();
    if (server != null) {
      server.database("postgres").execute("DROP DATABASE " + database.name() + " WITH (FORCE)");
      server.database("postgres").execute("CREATE DATABASE " + database.name());
      return;
    }
    try {
      for (String suffix : List.of("", "-wal", "-shm")) {
        Files.deleteIfExists(Path.of(database.name() + suffix));
      }
      if (keepFile) {
        Files.createFile(Path.of(database.name()));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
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
  Runnable fill(List<RouterProcess> replicas) {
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
    allWires().forEach(NetworkProxy::close);
    if (pair != null) {
      pair.standby().close();
      pair.primary().close();
    }
  }
}
