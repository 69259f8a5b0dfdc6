package dev.turnout.bench.sql;

import dev.turnout.bench.backlog.SourceBacklog;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** A backlog in Laravel's {@code jobs} table. Both contenders move it in the order of its ids. */
final class TableBacklog implements SourceBacklog, AutoCloseable {
  private final TestDatabase database;
  private final Connection watcher;
  private final TableFixture fixture;
  private long lastId;
  private int hundredths;

  TableBacklog(TestDatabase database) throws SQLException {
    this.database = database;
    fixture = new TableFixture(database);
    watcher = database.connect();
  }

  @Override
  public BrokerFixture fixture() {
    return fixture;
  }

  @Override
  public void reset() {
    database.execute("DROP TABLE jobs");
    Schemas.laravelJobs(database);
    lastId = 0;
    hundredths = 0;
  }

  @Override
  public void add(List<String> bodies) {
    fixture.insert(SOURCE, bodies);
    // A table in use has statistics. Without any, PostgreSQL sorts the whole queue for each job.
    if (lastId == 0 && database.kind() == TestDatabase.Kind.POSTGRESQL) {
      database.execute("ANALYZE jobs");
    }
    lastId = Long.parseLong(database.column("SELECT max(id) FROM jobs").get(0));
  }

  @Override
  public List<String> forwarder() {
    DatabaseServer server = database.server();
    String dsn =
        server == null
            ? database.url()
            : "%s:host=127.0.0.1;port=%s;dbname=%s"
                .formatted(
                    server instanceof PostgresServer ? "pgsql" : "mysql",
                    server.port(),
                    database.name());
    return List.of("table", dsn, SOURCE, LEGACY, DatabaseServer.USER, DatabaseServer.PASSWORD);
  }

  /** In steps of a hundredth, since counting rows would slow the contender. */
  @Override
  public long moved(int jobs) {
    while (hundredths < 100 && hasMoved(lastId * (hundredths + 1) / 100)) {
      hundredths++;
    }
    return (long) jobs * hundredths / 100;
  }

  private boolean hasMoved(long id) {
    try {
      // Ids have gaps, so this asks for the first job from that id on.
      String sql =
          "SELECT id FROM jobs WHERE id = (SELECT MIN(id) FROM jobs WHERE id >= ?) AND queue <> ?";
      return !TestDatabase.query(watcher, sql, id, SOURCE).isEmpty();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public void close() throws SQLException {
    watcher.close();
  }
}
