package dev.turnout.testkit.tables;

import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A jobs table in a database of any kind. */
public final class TableFixture implements BrokerFixture {
  /** A table's name, its columns for a queue and a payload, and how to add a row that is due. */
  public enum Shape {
    LARAVEL(
        "jobs",
        "queue",
        "payload",
        "attempts, available_at, created_at",
        "0, %1$d, %1$d",
        Schemas::laravelJobs),
    SYMFONY(
        "messenger_messages",
        "queue_name",
        "body",
        "headers, available_at, created_at",
        "'[]', '%2$tF %2$tT', '%2$tF %2$tT'",
        Schemas::symfonyMessages),
    OWN("scheduled_jobs", "channel", "payload", "execute_at", "'%2$tF %2$tT'", Schemas::ownJobs);

    private final String table;
    private final String queue;
    private final String payload;
    private final String insert;

    @SuppressWarnings("ImmutableEnumChecker")
    private final Consumer<TestDatabase> create;

    Shape(
        String table,
        String queue,
        String payload,
        String columns,
        String values,
        Consumer<TestDatabase> create) {
      this.table = table;
      this.queue = queue;
      this.payload = payload;
      this.create = create;
      insert =
          "INSERT INTO %s (%s, %s, %s) VALUES (?, ?, %s)"
              .formatted(table, queue, payload, columns, values);
    }
  }

  private final TestDatabase database;
  private final Shape shape;

  /** Creates Laravel's {@code jobs}. */
  public TableFixture(TestDatabase database) {
    this(database, Shape.LARAVEL);
  }

  public TableFixture(TestDatabase database, Shape shape) {
    this.database = database;
    this.shape = shape;
    shape.create.accept(database);
  }

  public TestDatabase database() {
    return database;
  }

  @Override
  public String routeYaml() {
    String table =
        shape == Shape.OWN
            ? "{name: scheduled_jobs, queue: channel, due: execute_at, zone: UTC}"
            : shape.table;
    return "broker: \"" + database.url() + "\"\ntable: " + table;
  }

  @Override
  public void create(String queue) {
    // A queue is only a value in a column.
  }

  @Override
  public void publish(String queue, List<TestMessage> samples) {
    insert(queue, samples.stream().map(TestMessage::body).toList());
  }

  /** Adds jobs that are due now, in one transaction. */
  public void insert(String queue, List<String> payloads) {
    ZonedDateTime now = ZonedDateTime.now(ZoneOffset.UTC);
    String sql = String.format(Locale.ROOT, shape.insert, now.toEpochSecond(), now);
    try (Connection connection = database.connect();
        PreparedStatement insert = connection.prepareStatement(sql)) {
      connection.setAutoCommit(false);
      for (String payload : payloads) {
        insert.setString(1, queue);
        insert.setString(2, payload);
        insert.addBatch();
      }
      insert.executeBatch();
      connection.commit();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Takes rows whatever their due time, as those that this fixture adds are all due. */
  @Override
  public List<String> take(String queue) {
    List<List<@Nullable String>> rows =
        database.query(
            "SELECT id, %s FROM %s WHERE %s = ? ORDER BY id LIMIT 5000"
                .formatted(shape.payload, shape.table, shape.queue),
            queue);
    if (!rows.isEmpty()) {
      String ids = rows.stream().map(row -> row.get(0)).collect(Collectors.joining(","));
      database.execute("DELETE FROM " + shape.table + " WHERE id IN (" + ids + ")");
    }
    return rows.stream().map(row -> String.valueOf(row.get(1))).toList();
  }

  @Override
  public boolean isDrained(String source) {
    String sql = "SELECT id FROM %s WHERE %s = ? LIMIT 1".formatted(shape.table, shape.queue);
    return database.query(sql, source).isEmpty();
  }

  /** SQLite has no server, so there the table goes away for a moment, which fails every call. */
  @Override
  public void restart() {
    DatabaseServer server = database.server();
    if (server != null) {
      server.restart();
      return;
    }
    database.execute("ALTER TABLE " + shape.table + " RENAME TO away");
    LockSupport.parkNanos(Duration.ofMillis(300).toNanos());
    database.execute("ALTER TABLE away RENAME TO " + shape.table);
  }

  @Override
  public List<Outage> outages() {
    return List.of(new Outage("rejected by a constraint", true, this::reject, this::accept));
  }

  /** Makes the table turn down rows for that queue. */
  public void reject(String queue) {
    if (database.kind() != TestDatabase.Kind.SQLITE) {
      database.execute(
          "ALTER TABLE %s ADD CONSTRAINT %s CHECK (%s <> '%s')"
              .formatted(shape.table, rule(queue), shape.queue, queue));
      return;
    }
    for (String event : List.of("INSERT", "UPDATE")) {
      database.execute(
          "CREATE TRIGGER %s%s BEFORE %s ON %s WHEN NEW.%s = '%s'"
                  .formatted(rule(queue), event, event, shape.table, shape.queue, queue)
              + " BEGIN SELECT RAISE(ABORT, 'closed'); END");
    }
  }

  public void accept(String queue) {
    if (database.kind() != TestDatabase.Kind.SQLITE) {
      database.execute("ALTER TABLE " + shape.table + " DROP CONSTRAINT " + rule(queue));
      return;
    }
    database.execute("DROP TRIGGER " + rule(queue) + "INSERT");
    database.execute("DROP TRIGGER " + rule(queue) + "UPDATE");
  }

  private static String rule(String queue) {
    return "not_" + queue.replaceAll("\\W", "_");
  }

  @Override
  public boolean exactlyOnce() {
    return true;
  }
}
