package dev.turnout.testkit.tables;

import static java.util.Objects.requireNonNull;

import dev.turnout.testkit.Waits;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A database, and a writable copy on another server that follows it by real replication. */
public record ReplicatedDatabase(TestDatabase production, TestDatabase replica)
    implements AutoCloseable {
  private static @Nullable PostgresServer publisher;
  private static @Nullable MariaDbServer source;
  private static @Nullable MariaDbServer follower;

  /** On PostgreSQL the publication names each table of the schema, which both databases get. */
  public static synchronized ReplicatedDatabase create(
      TestDatabase.Kind kind, List<String> schema) {
    if (kind == TestDatabase.Kind.MARIADB) {
      TestDatabase production = mariaDbSource().newDatabase();
      schema.forEach(production::execute);
      return new ReplicatedDatabase(
              production, requireNonNull(follower).database(production.name()))
          .caughtUp();
    }
    ReplicatedDatabase both = new ReplicatedDatabase(publisher().newDatabase(), kind.create());
    schema.forEach(both.production::execute);
    schema.forEach(both.replica::execute);
    String tables =
        String.join(
            ", ",
            both.production.column(
                "SELECT quote_ident(tablename) FROM pg_tables WHERE schemaname = 'public'"));
    both.production.execute("CREATE PUBLICATION shop FOR TABLE " + tables);
    both.replica.execute(
        "CREATE SUBSCRIPTION %s CONNECTION '%s' PUBLICATION shop WITH (copy_data = false)"
            .formatted(both.replica.name(), both.production.url()));
    return both;
  }

  private static PostgresServer publisher() {
    if (publisher == null) {
      publisher = new PostgresServer(false);
      publisher.database("postgres").execute("ALTER SYSTEM SET wal_level = logical");
      publisher.restart();
    }
    return publisher;
  }

  private static MariaDbServer mariaDbSource() {
    if (source == null) {
      source = new MariaDbServer(false, "--log-bin=binlog", "--server-id=1");
      follower = new MariaDbServer(false, "--server-id=2");
      TestDatabase system = follower.database("mysql");
      String follow =
          MariaDbServer.IS_MYSQL
              ? "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %s, SOURCE_USER = '%s', SOURCE_PASSWORD = '%s', GET_SOURCE_PUBLIC_KEY = 1"
              : "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %s, MASTER_USER = '%s', MASTER_PASSWORD = '%s'";
      system.execute(follow.formatted(source.port(), DatabaseServer.USER, DatabaseServer.PASSWORD));
      system.execute("START REPLICA");
    }
    return source;
  }

  /** Returns once the replica has all that production has committed. */
  public ReplicatedDatabase caughtUp() {
    if (production.kind() == TestDatabase.Kind.MARIADB) {
      boolean mySql = MariaDbServer.IS_MYSQL;
      String written =
          production.column(mySql ? "SELECT @@gtid_executed" : "SELECT @@gtid_binlog_pos").get(0);
      String wait =
          mySql ? "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 1)" : "SELECT MASTER_GTID_WAIT(?, 1)";
      Waits.forThat("the replica has caught up")
          .until(() -> replica.column(wait, written), List.of("0")::equals);
    } else {
      String written = production.column("SELECT pg_logical_emit_message(true, 'test', '')").get(0);
      Waits.forThat("the replica has caught up")
          .until(
              () ->
                  replica
                          .column(
                              "SELECT COUNT(*) FROM pg_subscription_rel WHERE srsubstate <> 'r'")
                          .equals(List.of("0"))
                      && production
                          .column(
                              "SELECT write_lsn >= ? FROM pg_stat_replication WHERE application_name = ?",
                              written,
                              replica.name())
                          .equals(List.of("t")));
    }
    return this;
  }

  /** A server has room for only a few subscriptions. */
  @Override
  public void close() {
    if (production.kind() == TestDatabase.Kind.POSTGRESQL) {
      replica.execute("DROP SUBSCRIPTION " + replica.name());
    }
  }
}
