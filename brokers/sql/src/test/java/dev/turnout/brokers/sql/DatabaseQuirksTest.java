package dev.turnout.brokers.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

class DatabaseQuirksTest {
  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void aWrongPasswordOrDatabaseIsOneSentenceWithNoSecret(Kind kind) {
    String url = kind.create().url();
    Map.of(url.replace("s3cret", "wrong"), "refused the login", url + "x", "does not exist")
        .forEach(
            (wrong, problem) -> {
              try (Broker broker = TableTestRoute.open(wrong, TableMapping.of("jobs"))) {
                assertThatThrownBy(broker::check)
                    .matches(e -> e instanceof BrokerException b && b.needsOperator())
                    .hasMessageContaining(problem)
                    .hasMessageNotContaining("of-tests");
              }
            });
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void findsAUserWhoMayNotMoveRows(Kind kind) {
    TestDatabase database = new TableFixture(kind.create()).database();
    boolean postgres = kind == Kind.POSTGRESQL;
    String user = postgres ? "reader" : "reader@'127.0.0.1'";
    database.execute(
        "CREATE USER %s %s '%s'"
            .formatted(user, postgres ? "PASSWORD" : "IDENTIFIED BY", DatabaseServer.PASSWORD));
    database.execute("GRANT SELECT ON jobs TO " + user);
    try (Broker broker =
        TableTestRoute.open(
            database.url().replace("//app:", "//reader:"), TableMapping.of("jobs"))) {
      assertThat(broker.check())
          .singleElement()
          .matches(found -> found.isError() && found.text().contains("denied"));
      database.execute("GRANT UPDATE ON jobs TO " + user);
      assertThat(broker.check())
          .extracting(Finding::text)
          .satisfiesExactly(
              text -> assertThat(text).contains("grant INSERT"),
              text -> assertThat(text).contains("grant DELETE"));

      LatchSlot latch = broker.latch(TableTestRoute.CANDIDATE);
      assertThatThrownBy(latch::check).hasMessageContaining("CREATE until it exists");
      try (Broker owner = TableTestRoute.open(database, "jobs")) {
        owner.latch(TableTestRoute.CANDIDATE).write("held.a");
      }
      database.execute("GRANT SELECT ON turnout_latches TO " + user);
      assertThatThrownBy(latch::check).hasMessageContaining("grant SELECT, INSERT and UPDATE");
      database.execute("GRANT INSERT, UPDATE ON turnout_latches TO " + user);
      latch.check();
      latch.write("held.b");
      assertThat(latch.read()).isEqualTo("held.b");
    }
  }

  @Test
  void refusesATableThatCannotLockRows() {
    TestDatabase database = new TableFixture(Kind.MARIADB.create()).database();
    database.execute("ALTER TABLE jobs MODIFY queue VARCHAR(99), ENGINE = MyISAM");
    try (Broker broker = TableTestRoute.open(database, "jobs")) {
      assertThat(broker.check())
          .singleElement()
          .matches(found -> found.isError() && found.text().contains("MyISAM"));
    }
  }

  @Test
  void wakesSymfonysWorkersOnPostgresWithoutATrigger() throws SQLException {
    TestDatabase database = Kind.POSTGRESQL.create();
    Schemas.symfonyMessages(database);
    try (Broker broker = TableTestRoute.open(database, "messenger_messages");
        Sink sink = broker.sink(TableTestRoute.SOURCE);
        Connection worker = database.connect()) {
      sink.send(List.of(PlainMessage.of("job"))).join();
      TestDatabase.query(worker, "LISTEN messenger_messages");

      TableTestRoute.route(broker);

      assertThat(worker.unwrap(PGConnection.class).getNotifications(60_000))
          .extracting(PGNotification::getParameter)
          .containsExactly("orders.legacy");
    }
  }

  @Test
  void lookingAtAMissingSqliteFileDoesNotCreateIt(@TempDir Path folder) {
    Path file = folder.resolve("jobs.db");
    try (Broker broker = TableTestRoute.open("sqlite:" + file, TableMapping.of("jobs"))) {
      assertThat(broker.check()).extracting(Finding::kind).containsExactly(Finding.Kind.MISSING);
      assertThatThrownBy(() -> broker.probe(TableTestRoute.SOURCE))
          .isInstanceOf(BrokerException.class);
      assertThat(file).doesNotExist();

      broker.create(TableTestRoute.SOURCE);

      assertThat(broker.check()).isEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void mirrorsWhereTheQueueColumnHasNoValueForTheShadowsMark(Kind kind) {
    TestDatabase database = new TableFixture(kind.create()).database();
    String names = "ENUM ('orders', 'orders.legacy', 'orders.candidate', 'orders.shadow')";
    if (kind == Kind.POSTGRESQL) {
      database.execute("CREATE TYPE queue_name AS " + names);
      database.execute("ALTER TABLE jobs ALTER queue TYPE queue_name USING queue::queue_name");
    } else {
      database.execute("ALTER TABLE jobs MODIFY queue " + names);
    }
    try (Broker broker = TableTestRoute.open(database, "jobs");
        Sink sink = broker.sink(TableTestRoute.SHADOW)) {
      assertThat(sink.send(List.of(PlainMessage.of("{}"))).join())
          .hasOnlyElementsOfType(SendResult.Confirmed.class);
    }

    assertThat(database.column("SELECT queue FROM jobs")).containsExactly("orders.shadow");
  }
}
