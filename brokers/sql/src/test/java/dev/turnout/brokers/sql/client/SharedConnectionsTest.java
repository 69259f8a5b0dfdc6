package dev.turnout.brokers.sql.client;

import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static dev.turnout.brokers.sql.TableTestRoute.SHADOW;
import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sql.TableTestRoute;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SharedConnectionsTest {
  private final TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
  private final TableFixture table = new TableFixture(database);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stop() {
    threads.shutdownNow();
  }

  @Test
  void moreRoutesThanTheServerHasConnectionsShareAFewAndLeaveNone() {
    int routes = Integer.parseInt(database.column("SHOW max_connections").get(0)) + 20;
    IntStream.range(0, routes).forEach(route -> table.insert("q" + route, List.of("job")));
    List<Broker> brokers =
        Stream.generate(() -> TableTestRoute.open(database, "jobs")).limit(routes).toList();

    List<CompletableFuture<Source>> sources =
        IntStream.range(0, routes)
            .mapToObj(
                route ->
                    CompletableFuture.supplyAsync(
                        () -> move(brokers.get(route), QueueRef.named("q" + route)), threads))
            .toList();
    sources.forEach(CompletableFuture::join);

    assertThat(table.take(LEGACY.name())).hasSize(routes);
    assertThat(connections("true")).isBetween(2, 12);
    sources.forEach(source -> source.join().close());
    brokers.forEach(Broker::close);
    Waits.forThat("they are closed").until(() -> connections("true") == 0);
  }

  @Test
  void copiesThatHangLeaveTheMovingItsConnections() throws SQLException {
    table.insert(SOURCE.name(), List.of("job"));
    database.execute(
        "CREATE FUNCTION hang() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NEW; END'");
    database.execute(
        "CREATE TRIGGER hang BEFORE INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION hang()");
    try (Broker broker = TableTestRoute.open(database, "jobs");
        Connection gate = database.connect()) {
      TestDatabase.query(gate, "SELECT pg_advisory_lock(1)");
      List<CompletableFuture<?>> copies = new ArrayList<>();
      for (int i = 0; i < 20; i++) {
        copies.add(CompletableFuture.runAsync(() -> copy(broker), threads));
      }
      Waits.forThat("the copies hang")
          .until(
              () ->
                  connections("wait_event = 'advisory'")
                      == ConnectionPurpose.INSERTING.connections);

      assertThat(TableTestRoute.route(broker)).containsExactly("job");

      assertThat(copies).anyMatch(copy -> !copy.isDone());
      TestDatabase.query(gate, "SELECT pg_advisory_unlock(1)");
      copies.forEach(CompletableFuture::join);
    }
  }

  @Test
  void aLockedTableLeavesAnotherItsConnections() throws SQLException {
    table.insert(SOURCE.name(), List.of("job"));
    database.execute("CREATE TABLE altered (LIKE jobs INCLUDING ALL)");
    try (Broker healthy = TableTestRoute.open(database, "jobs");
        Broker stuck = TableTestRoute.open(database, "altered");
        Connection migration = database.connect()) {
      migration.setAutoCommit(false);
      TestDatabase.query(migration, "LOCK TABLE altered");
      List<CompletableFuture<List<String>>> routes =
          Stream.generate(
                  () -> CompletableFuture.supplyAsync(() -> TableTestRoute.route(stuck), threads))
              .limit(ConnectionPurpose.MOVING.connections)
              .toList();
      Waits.forThat("they wait")
          .until(() -> connections("wait_event_type = 'Lock'") == routes.size());

      assertThat(TableTestRoute.route(healthy)).containsExactly("job");

      assertThat(routes).noneMatch(CompletableFuture::isDone);
      migration.rollback();
      routes.forEach(CompletableFuture::join);
    }
  }

  private static Source move(Broker broker, QueueRef queue) {
    assertThat(broker.probe(queue).ready()).isEqualTo(1);
    Source source = broker.source(queue);
    Batch batch = TableTestRoute.next(source);
    TableTestRoute.sendAll(batch, LEGACY);
    batch.settle().join();
    return source;
  }

  private static void copy(Broker broker) {
    try (Sink sink = broker.sink(SHADOW)) {
      sink.send(List.of(PlainMessage.of("copy"))).join();
    }
  }

  private int connections(String condition) {
    return database
        .query(
            "SELECT pid FROM pg_stat_activity WHERE application_name = 'turnout'"
                + " AND datname = current_database() AND "
                + condition)
        .size();
  }
}
