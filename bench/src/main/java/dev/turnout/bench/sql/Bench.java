package dev.turnout.bench.sql;

import dev.turnout.bench.Harness;
import dev.turnout.bench.backlog.BacklogDrain;
import dev.turnout.bench.backlog.PhpJobs;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.MariaDbServer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.TestDatabase;

/**
 * Routes Laravel's jobs table, beside a forwarder that moves one job at a time. Commits wait for
 * the disk, as each database does by default.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          if (harness.wants("postgresql")) {
            try (DatabaseServer server = new PostgresServer(true)) {
              compare(harness, "PostgreSQL", server.newDatabase());
            }
          }
          if (harness.wants("mariadb")) {
            try (DatabaseServer server = new MariaDbServer(true)) {
              compare(harness, "MariaDB", server.newDatabase());
            }
          }
          if (harness.wants("sqlite")) {
            compare(harness, "SQLite", TestDatabase.Kind.SQLITE.create());
          }
        });
  }

  private static void compare(Harness harness, String title, TestDatabase database)
      throws Exception {
    try (TableBacklog backlog = new TableBacklog(database)) {
      new BacklogDrain(backlog, PhpJobs.LARAVEL).compare(harness, title, 150_000, 6000);
    }
  }
}
