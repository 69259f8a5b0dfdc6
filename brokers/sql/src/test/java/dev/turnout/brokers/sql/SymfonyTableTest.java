package dev.turnout.brokers.sql;

import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static dev.turnout.brokers.sql.TableTestRoute.route;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.RowSchedule;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.brokers.sql.routing.ShadowMarkRows;
import dev.turnout.messages.Message;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@EnumSource(Kind.class)
class SymfonyTableTest {
  private static final String TABLE = "messenger_messages";

  private final TestDatabase database;

  SymfonyTableTest(Kind kind) {
    database = kind.create();
    Schemas.symfonyMessages(database);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTC", "Asia/Kolkata", "America/Los_Angeles"})
  void readsTimesInTheConfiguredZone(String name) {
    ZoneId zone = ZoneId.of(name);
    add("abandoned", zone, -90_120, -90_120, -90_000L);
    addOneOfEach(zone);
    try (Broker broker = open(zone)) {
      assertThat(broker.check()).isEmpty();
      QueueState state = broker.probe(SOURCE);

      assertThat(List.of(state.ready(), state.delayed(), state.inFlight()))
          .containsExactly(2L, 1L, 1L);
      assertThat(state.age().toSeconds()).isBetween(90_120L, 90_220L);
      assertThat(route(broker)).containsExactly("abandoned", "due");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "UTC, America/Los_Angeles, would come from the future",
    "UTC, Asia/Tokyo, No recent row shows",
    "America/Los_Angeles, UTC, No recent row shows",
    "America/Los_Angeles, Europe/Berlin, No recent row shows",
    "Asia/Tokyo, UTC, would come from the future"
  })
  void aMistakenZoneIsNoticedDelaysNoJobAndTakesNoRunningOne(
      ZoneId written, ZoneId configured, String warning) {
    addOneOfEach(written);
    try (Broker broker = open(configured)) {
      assertThat(broker.check())
          .singleElement()
          .matches(found -> !found.isError())
          .satisfies(found -> assertThat(found.text()).contains(warning, "before Symfony 6.3"));
      try (Source backlog = broker.backlog(SOURCE)) {
        assertThat(TableTestRoute.bodies(TableTestRoute.next(backlog).messages()))
            .containsExactly("due", "later");
      }
      assertThat(route(broker)).containsExactly("due", "later");
    }
  }

  @Test
  void neitherAnEmptyTableNorARowFromBeforeAnUpgradeCastsDoubtOnTheZone() {
    try (Broker before = open(ZoneId.of("Asia/Tokyo"));
        Broker after = open(ZoneOffset.UTC)) {
      assertThat(before.check()).isEmpty();
      add("old", ZoneId.of("Asia/Tokyo"), -60, 600, null);
      add("new", ZoneOffset.UTC, -1, -1, null);
      assertThat(after.check()).isEmpty();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "delivered_at, 2026-03-29T02:00:00Z, 2026-03-29 01:59:00",
    "delivered_at, 2026-10-25T01:30:00Z, 2026-10-25 01:29:00",
    "taken_at, 2026-03-29T01:01:00Z, 2026-03-29 01:59:00",
    "taken_at, 2026-10-25T01:11:00Z, 2026-10-25 02:10:00"
  })
  void aChangeOfTheClocksFreesNoRunningJob(String column, Instant now, String reserved) {
    add("running", ZoneOffset.UTC, 0, 0, 0L);
    add("abandoned", ZoneOffset.UTC, 0, 0, 0L);
    database.execute("UPDATE messenger_messages SET delivered_at = '2026-01-01 00:00:00'");
    database.execute(
        "UPDATE messenger_messages SET delivered_at = '" + reserved + "' WHERE body = 'running'");
    // With another name for that column, the table is the application's own.
    if (!column.equals("delivered_at")) {
      database.execute("ALTER TABLE messenger_messages RENAME COLUMN delivered_at TO " + column);
    }
    Map<ColumnRole, String> columns =
        Map.of(
            ColumnRole.QUEUE,
            "queue_name",
            ColumnRole.PAYLOAD,
            "body",
            ColumnRole.RESERVED,
            column);
    TableMapping berlin =
        new TableMapping(
            TABLE, columns, Map.of(), Map.of(), ZoneId.of("Europe/Berlin"), Duration.ofHours(1));
    try (TableConnection connection =
        new TableConnection(
            TableTestRoute.database(database.url()), berlin, ConnectionPurpose.MOVING)) {
      String free = connection.onTable((session, table) -> new RowSchedule(table, now).free());

      assertThat(database.column("SELECT body FROM messenger_messages WHERE " + free))
          .containsExactly("abandoned");
    }
  }

  @ParameterizedTest
  @CsvSource({"America/Los_Angeles, UTC", "Asia/Tokyo, UTC", "UTC, Asia/Tokyo"})
  void aRollbackLeavesARunningLeaseAndTakesAnEndedOneInAnyZone(ZoneId worker, ZoneId router) {
    add("leased", worker, -60, 3600, -10L);
    add("ended", worker, -60, -9, -10L);
    try (Broker broker = open(router);
        Source backlog = broker.backlog(SOURCE)) {
      Batch batch = TableTestRoute.next(backlog);
      assertThat(TableTestRoute.bodies(batch.messages())).containsExactly("ended");
      TableTestRoute.sendAll(batch, TableTestRoute.LEGACY);

      assertThat(broker.probe(SOURCE).inFlight()).isEqualTo(1);
      assertThat(database.column("SELECT body FROM " + TABLE + " WHERE available_at = created_at"))
          .as("what legacy may run at once, whatever its zone")
          .containsExactly("ended");
    }
  }

  @Test
  void aDeadPhpWorkersRowIsReclaimedOnceItHasStayedUnchangedForRetryAfter() {
    add("dead", ZoneOffset.UTC, -60, -60, -30L);
    add("finished", ZoneOffset.UTC, -60, -60, null);
    database.execute(
        "UPDATE " + TABLE + " SET delivered_at = '9999-12-31 23:59:59' WHERE body = 'finished'");
    TableMapping brief =
        new TableMapping(TABLE, Map.of(), Map.of(), Map.of(), null, Duration.ofMillis(200));
    try (Broker broker = TableTestRoute.open(database.url(), brief);
        Source backlog = broker.backlog(SOURCE)) {
      Batch batch = TableTestRoute.next(backlog);
      assertThat(TableTestRoute.bodies(batch.messages())).containsExactly("dead");

      database.execute("UPDATE " + TABLE + " SET delivered_at = '2999-01-01 00:00:00'");
      assertThat(TableTestRoute.sendAll(batch, TableTestRoute.LEGACY))
          .as("a row that a worker has taken again")
          .containsExactly(SendResult.GONE);
    }
  }

  @Test
  void needsNoZoneInUtc() {
    addOneOfEach(ZoneOffset.UTC);
    try (Broker broker = TableTestRoute.open(database, TABLE)) {
      assertThat(broker.probe(SOURCE).age().toSeconds()).isBetween(120L, 220L);
      assertThat(route(broker)).containsExactly("due");
      assertThat(broker.check()).isEmpty();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"Europe/Berlin", "America/Los_Angeles"})
  void anUnknownZoneDelaysNoJobTakesNoRunningOneAndGivesNoAge(String zone) {
    addOneOfEach(ZoneId.of(zone));
    try (Broker broker = TableTestRoute.open(database, TABLE)) {
      assertThat(route(broker)).containsExactly("due", "later");

      assertThat(broker.probe(TableTestRoute.LEGACY).age()).isNull();
      assertThat(broker.check())
          .singleElement()
          .satisfies(found -> assertThat(found.text()).contains("set `table.zone`"));
    }
  }

  @Test
  void readsHeadersAndCopiesThemAsTheyAre() {
    add("job", ZoneOffset.UTC, -1, -1, null);
    String headers = "{\"type\":\"App\\\\Charge\", \"x\":1}";
    database.execute("UPDATE messenger_messages SET headers = ?", headers);
    try (Broker broker = TableTestRoute.open(database, TABLE);
        Source source = broker.source(SOURCE);
        Sink sink = broker.sink(TableTestRoute.SHADOW)) {
      Message row = TableTestRoute.next(source).messages().get(0);
      sink.send(List.of(row)).join();

      assertThat(row.header("type")).isEqualTo("App\\Charge");
      var rows =
          database.query(
              "SELECT headers, body, created_at, available_at FROM "
                  + TABLE
                  + " WHERE queue_name <> ?",
              ShadowMarkRows.QUEUE);
      assertThat(rows).hasSize(2).containsOnly(rows.get(0));
    }
  }

  private Broker open(ZoneId zone) {
    return TableTestRoute.open(
        database.url(),
        new TableMapping(TABLE, Map.of(), Map.of(), Map.of(), zone, Duration.ofHours(1)));
  }

  private void addOneOfEach(ZoneId zone) {
    add("due", zone, -120, -120, null);
    add("later", zone, 0, 600, null);
    add("running", zone, -60, -60, -30L);
    add("finished", zone, -60, -60, null);
    database.execute(
        "UPDATE messenger_messages SET delivered_at = '9999-12-31 23:59:59'"
            + " WHERE body = 'finished'");
  }

  /** Times are in seconds from now. */
  private void add(String body, ZoneId zone, long created, long due, Long delivered) {
    ZonedDateTime now = ZonedDateTime.now(zone);
    DateTimeFormatter format = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");
    database.execute(
        "INSERT INTO messenger_messages"
            + " (queue_name, body, headers, created_at, available_at, delivered_at)"
            + " VALUES ('orders', ?, '[]', ?, ?, ?)",
        body,
        format.format(now.plusSeconds(created)),
        format.format(now.plusSeconds(due)),
        delivered == null ? null : format.format(now.plusSeconds(delivered)));
  }
}
