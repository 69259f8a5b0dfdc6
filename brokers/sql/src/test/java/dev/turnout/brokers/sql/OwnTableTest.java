package dev.turnout.brokers.sql;

import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static dev.turnout.brokers.sql.TableTestRoute.SHADOW;
import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static dev.turnout.brokers.sql.TableTestRoute.route;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Tables of no framework, mapped by their column names. */
@ParameterizedClass
@EnumSource(Kind.class)
class OwnTableTest {
  private static final Map<ColumnRole, String> COLUMNS =
      Map.of(ColumnRole.QUEUE, "channel", ColumnRole.DUE, "execute_at");

  private final TestDatabase database;

  OwnTableTest(Kind kind) {
    database = kind.create();
  }

  private void create(String id, String payload, String due) {
    database.execute(
        "CREATE TABLE scheduled_jobs (id %s, channel VARCHAR(40), payload %s, execute_at %s)"
            .formatted(id, payload, due));
  }

  private Broker open(Map<String, String> waiting, ZoneId zone) {
    return TableTestRoute.open(
        database.url(),
        new TableMapping("scheduled_jobs", COLUMNS, waiting, Map.of(), zone, Duration.ofHours(1)));
  }

  private void add(Object id, Object payload, Object due) {
    database.execute(
        "INSERT INTO scheduled_jobs (id, channel, payload, execute_at) VALUES (?, 'orders', ?, ?)",
        id,
        payload,
        due);
  }

  @Test
  void readsEpochSecondsAndMillisecondsAndTakesNullAsNow() {
    create("INTEGER PRIMARY KEY", "TEXT", "BIGINT");
    long now = System.currentTimeMillis();
    add(1, "seconds", now / 1000 - 5);
    add(2, "milliseconds", now - 300_000);
    add(3, "no time", null);
    add(4, "later", now + 600_000);
    add(5, "later", now / 1000 + 600);
    try (Broker broker = open(Map.of(), null)) {
      assertThat(broker.probe(SOURCE).age().toSeconds()).isBetween(300L, 400L);
      assertThat(route(broker)).containsExactly("seconds", "milliseconds", "no time");
    }
  }

  @Test
  void readsTimesThatCarryTheirZone() {
    boolean mariadb = database.kind() == Kind.MARIADB;
    create(database.serialKey(), "TEXT", mariadb ? "TIMESTAMP NULL" : "TIMESTAMPTZ");
    for (int seconds : List.of(-300, 300)) {
      Instant due = Instant.now().plusSeconds(seconds);
      String inTokyo = due.atOffset(ZoneOffset.ofHours(9)).toString();
      add(1000 + seconds, "at " + seconds, mariadb ? null : inTokyo);
      if (mariadb) {
        database.execute(
            "UPDATE scheduled_jobs SET execute_at = FROM_UNIXTIME(?) WHERE execute_at IS NULL",
            due.getEpochSecond());
      }
    }
    try (Broker broker = open(Map.of(), ZoneOffset.UTC)) {
      assertThat(broker.probe(SOURCE).age().toSeconds()).isBetween(299L, 400L);
      assertThat(route(broker)).containsExactly("at -300");
    }
  }

  @Test
  void asksForTheZoneOfTimesThatCarryNone() {
    create(database.serialKey(), "TEXT", database.wallClock());
    database.execute("CREATE INDEX by_channel ON scheduled_jobs (channel)");
    try (Broker unsure = open(Map.of(), null);
        Broker told = open(Map.of(), ZoneOffset.UTC)) {
      assertThat(unsure.check())
          .singleElement()
          .matches(found -> found.isError() && found.text().contains("set `table.zone`"));
      assertThat(told.check()).isEmpty();
    }
  }

  @Test
  void movesAndCopiesBinaryPayloadsUnderIdsThatTheApplicationChooses() {
    boolean postgres = database.kind() == Kind.POSTGRESQL;
    create((postgres ? "UUID" : "CHAR(36)") + " PRIMARY KEY", postgres ? "BYTEA" : "BLOB", "INT");
    database.execute(
        "ALTER TABLE scheduled_jobs ADD twice INT GENERATED ALWAYS AS (execute_at * 2) "
            + (postgres ? "STORED" : "VIRTUAL"));
    byte[] payload = {0, -1, -128, 'x'};
    add(UUID.randomUUID().toString(), payload, 1);
    try (Broker broker = open(Map.of(), null);
        Sink sink = broker.sink(SHADOW);
        Source legacy = broker.source(LEGACY);
        Source shadow = broker.source(SHADOW)) {
      route(broker);
      sink.send(TableTestRoute.next(legacy).messages()).join();

      assertThat(TableTestRoute.next(shadow).messages().get(0).body()).isEqualTo(payload);
    }
  }

  @Test
  void readsAJsonColumnAndLeavesFinishedRows() {
    create(database.serialKey(), database.kind() == Kind.POSTGRESQL ? "JSONB" : "JSON", "INT");
    database.execute("ALTER TABLE scheduled_jobs ADD status VARCHAR(9) DEFAULT 'pending'");
    add(101, "{\"a\": 1}", 1);
    add(102, "{\"a\": 2}", 1);
    database.execute("UPDATE scheduled_jobs SET status = 'done' WHERE id = 101");
    try (Broker broker = open(Map.of("status", "pending"), null);
        Sink sink = broker.sink(SOURCE)) {
      sink.send(List.of(PlainMessage.of("{\"a\": 3}"))).join();

      assertThat(route(broker)).containsExactlyInAnyOrder("{\"a\": 2}", "{\"a\": 3}");
      assertThat(broker.probe(SOURCE).ready()).isZero();
    }
  }

  @Test
  void movesNothingByAnIdThatIsNotUnique() {
    create("INT", "TEXT", "INT");
    add(1, "ours", 1);
    add(1, "not due", Integer.MAX_VALUE);
    try (Broker broker = open(Map.of(), null)) {
      assertThatThrownBy(() -> route(broker)).hasMessageContaining("to the primary key");
    }
    assertThat(database.column("SELECT channel FROM scheduled_jobs")).containsOnly("orders");
  }

  @Test
  void doesNotTakeAFlagForAnExpiredReservation() {
    database.execute("CREATE TABLE flagged (id INT, queue TEXT, payload TEXT, locked BOOLEAN)");
    TableMapping mapping =
        new TableMapping(
            "flagged",
            Map.of(ColumnRole.RESERVED, "locked"),
            Map.of(),
            Map.of(),
            null,
            Duration.ofHours(1));
    try (Broker broker = TableTestRoute.open(database.url(), mapping)) {
      assertThat(broker.check())
          .singleElement()
          .matches(found -> found.isError() && found.text().contains("in `waiting`"));
    }
  }

  @Test
  void namesTheColumnsWhenOneIsNotMapped() {
    create(database.serialKey(), "TEXT", "INT");
    try (Broker broker = TableTestRoute.open(database, "scheduled_jobs")) {
      assertThat(broker.check())
          .extracting(Finding::text)
          .containsExactly(
              "The table scheduled_jobs has no column queue; set `queue` under `table` from its"
                  + " columns: id, channel, payload, execute_at.");
    }
  }

  @Test
  void findsAQueueNameThatTheColumnWouldCutShort() {
    database.execute(
        "CREATE TABLE short_names (id %s, queue VARCHAR(13), payload TEXT)"
            .formatted(database.serialKey()));
    database.execute("CREATE INDEX by_queue ON short_names (queue)");
    try (Broker broker = TableTestRoute.open(database, "short_names")) {
      assertThat(broker.check())
          .extracting(Finding::queue)
          .containsExactly(TableTestRoute.CANDIDATE);
    }
  }
}
