package dev.turnout.brokers.sql.routing;

import static dev.turnout.brokers.sql.TableTestRoute.CANDIDATE;
import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static dev.turnout.brokers.sql.TableTestRoute.SHADOW;
import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static dev.turnout.brokers.sql.TableTestRoute.bodies;
import static dev.turnout.brokers.sql.TableTestRoute.next;
import static dev.turnout.brokers.sql.TableTestRoute.route;
import static dev.turnout.brokers.sql.TableTestRoute.sendAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.SendResult.Confirmed;
import dev.turnout.brokers.routing.SendResult.Gone;
import dev.turnout.brokers.routing.SendResult.Refused;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sql.TableTestRoute;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Kind.class)
class MovingRowsTest {
  private final TestDatabase database;
  private final TableFixture table;
  private final Broker broker;
  private Source source;
  private final long now = Instant.now().getEpochSecond();

  MovingRowsTest(Kind kind) {
    database = kind.create();
    table = new TableFixture(database);
    broker = TableTestRoute.open(database, "jobs");
    source = broker.source(SOURCE);
  }

  @AfterEach
  void close() {
    source.close();
    broker.close();
  }

  @Test
  void changesNothingButTheQueue() {
    add("Zoë 🚂 \\u0000 'x'", 3, null, now - 20);
    String rest = "SELECT id, payload, attempts, reserved_at, available_at, created_at FROM jobs";
    var before = database.query(rest);

    Batch batch = next(source);
    assertThat(batch.messages().get(0).property("attempts")).isEqualTo("3");
    assertThat(sendAll(batch, CANDIDATE)).containsExactly(new Confirmed("1"));
    batch.settle().join();

    assertThat(database.query(rest)).isEqualTo(before);
    assertThat(queues()).containsExactly(CANDIDATE.name());
    assertThat(broker.check()).isEmpty();
  }

  @Test
  void settlingDeletesOnlyWhatWasNeverSent() {
    table.insert("orders", List.of("moved", "consumed"));
    Batch batch = next(source);
    batch.send(List.of(new Send(batch.messages().get(0), LEGACY))).join();
    database.execute("UPDATE jobs SET queue = 'orders'");

    batch.settle().join();

    assertThat(database.column("SELECT payload FROM jobs")).containsExactly("moved");
  }

  @Test
  void leavesDelayedRowsAndLiveReservations() {
    add("due", 0, null, now - 30);
    add("later", 0, null, now + 600);
    add("running", 1, now - 600, now - 700);
    add("abandoned", 1, now - 4000, now - 4100);

    QueueState state = broker.probe(SOURCE);
    assertThat(List.of(state.ready(), state.delayed(), state.inFlight()))
        .containsExactly(2L, 1L, 1L);
    assertThat(state.age().toSeconds()).isBetween(4100L, 4200L);
    assertThat(route(broker)).containsExactly("due", "abandoned");
    assertThat(broker.probe(SOURCE)).isEqualTo(new QueueState(0L, 1L, 1L, null, Duration.ZERO));
  }

  @Test
  void neitherMovesNorDeletesARowThatAWorkerReservedAfterItWasRead() {
    table.insert("orders", List.of("sent", "free", "unsent"));
    Batch batch = next(source);
    database.execute("UPDATE jobs SET reserved_at = ? WHERE payload <> 'free'", now);

    List<Send> sends = batch.messages().stream().limit(2).map(m -> new Send(m, LEGACY)).toList();
    assertThat(batch.send(sends).join()).containsExactly(new Gone(), new Confirmed("2"));
    batch.settle().join();

    assertThat(queues()).containsExactly("orders", LEGACY.name(), "orders");
  }

  @Test
  void onlyOneOfTwoRoutersMovesARow() {
    table.insert("orders", List.of("a"));
    Batch late = next(source);
    assertThat(route(broker)).containsExactly("a");

    assertThat(sendAll(late, CANDIDATE)).containsExactly(new Gone());
    late.settle().join();

    assertThat(queues()).containsExactly(LEGACY.name());
  }

  @Test
  void readsOneBatchAheadAndNoRowTwice() {
    table.insert("orders", IntStream.range(0, 2500).mapToObj(Integer::toString).toList());
    Set<String> seen = new HashSet<>();
    Deque<Batch> open = new ArrayDeque<>();
    while (seen.size() < 2500 || !open.isEmpty()) {
      Batch batch = source.fetch(Duration.ZERO);
      if (batch != null) {
        open.add(batch);
        assertThat(open).hasSizeLessThanOrEqualTo(2);
        assertThat(TableTestRoute.bodies(batch.messages())).allMatch(seen::add);
      } else if (!open.isEmpty()) {
        assertThat(sendAll(open.getFirst(), LEGACY)).hasOnlyElementsOfType(Confirmed.class);
        open.remove().settle().join();
      }
    }
    assertThat(broker.probe(LEGACY).ready()).isEqualTo(2500);
  }

  @Test
  void neverMistakesANewRowForTheOneThatWasRead() throws SQLException {
    if (database.kind() == Kind.SQLITE) {
      database.execute("DROP TABLE jobs");
      database.execute(
          "CREATE TABLE jobs (id INTEGER PRIMARY KEY, queue TEXT, payload TEXT, attempts INTEGER,"
              + " reserved_at INTEGER, available_at INTEGER, created_at INTEGER)");
      source.close();
      source = broker.source(TableTestRoute.SOURCE);
    }
    table.insert("orders", List.of("first", "second"));
    Batch batch = next(source);
    try (Connection worker = database.connect()) {
      if (database.kind() == Kind.SQLITE) {
        TestDatabase.query(worker, "UPDATE jobs SET payload = 'reused id' WHERE id = 1");
      } else {
        worker.setAutoCommit(false);
        TestDatabase.query(worker, "SELECT id FROM jobs WHERE id = 1 FOR UPDATE");
      }
      assertThat(sendAll(batch, LEGACY)).containsExactly(new Gone(), new Confirmed("2"));
      batch.settle().join();
    }
    assertThat(next(source).messages()).hasSize(1);
  }

  @Test
  void aRejectedRowStopsNoOtherAndCanBeSentAgain() {
    table.insert("orders", List.of("a", "b", "c"));
    table.reject(CANDIDATE.name());
    Batch batch = next(source);
    List<Message> rows = batch.messages();

    List<SendResult> results =
        batch
            .send(
                List.of(
                    new Send(rows.get(0), LEGACY),
                    new Send(rows.get(1), CANDIDATE),
                    new Send(rows.get(2), LEGACY)))
            .join();

    assertThat(results).hasExactlyElementsOfTypes(Confirmed.class, Refused.class, Confirmed.class);
    assertThat(batch.send(List.of(new Send(rows.get(1), LEGACY))).join())
        .containsExactly(new Confirmed("2"));
  }

  @Test
  void oneRejectedCopyStopsNoOther() {
    database.execute("CREATE UNIQUE INDEX once ON jobs (created_at)");
    List<Message> copies =
        IntStream.range(0, 600)
            .<Message>mapToObj(
                n ->
                    new PlainMessage(
                        new byte[0], Map.of(), Map.of("created_at", "" + (n == 300 ? 0 : n))))
            .toList();
    try (Sink sink = broker.sink(SHADOW)) {
      List<SendResult> results = sink.send(copies).join();

      assertThat(results.get(300)).isInstanceOf(Refused.class);
      assertThat(results).filteredOn(Confirmed.class::isInstance).hasSize(599);
    }
    assertThat(broker.probe(SHADOW).ready()).isEqualTo(599);
  }

  @Test
  void findsARowWhoseIdCommittedLate() {
    table.insert("orders", IntStream.range(0, 1500).mapToObj(n -> "job " + n).toList());
    database.execute("UPDATE jobs SET queue = 'uncommitted' WHERE id = 1");
    Batch first = next(source);
    sendAll(first, LEGACY);
    first.settle().join();
    database.execute("UPDATE jobs SET queue = 'orders' WHERE id = 1");

    while (!table.isDrained("orders")) {
      Batch batch = next(source);
      sendAll(batch, LEGACY);
      batch.settle().join();
    }
    assertThat(table.take(LEGACY.name())).hasSize(1500);
  }

  @Test
  void boundsABatchInBytes() {
    String large = "x".repeat(3 * 1024 * 1024);
    table.insert("orders", List.of("small", large + 1, large + 2, large + 3));

    assertThat(route(broker)).isEqualTo(List.of("small", large + 1, large + 2));
    assertThat(route(broker)).isEqualTo(List.of(large + 3));
  }

  @Test
  void aCopyKeepsAttemptsAndDueTimeThroughTheStore() {
    add("Zoë 🚂", 2, now - 4000, now - 4100);
    Message row = next(source).messages().get(0);

    try (Sink sink = broker.sink(SHADOW)) {
      assertThat(sink.send(List.of(row, broker.restore(row.body(), row.metadata()))).join())
          .containsExactly(new Confirmed("3"), new Confirmed("4"));
    }

    assertThat(database.column("SELECT payload FROM jobs WHERE queue = ?", ShadowMarkRows.QUEUE))
        .containsExactly("[\"orders.shadow\"]");
    assertThat(
            database.query(
                "SELECT payload, attempts, reserved_at, available_at FROM jobs WHERE queue = ?",
                SHADOW.name()))
        .hasSize(2)
        .containsOnly(Arrays.asList("Zoë 🚂", "2", null, Long.toString(now - 4100)));
  }

  @Test
  void createsAMissingTableThatCanBeProducedToAndConsumed() {
    try (Broker fresh = TableTestRoute.open(database, "other_jobs")) {
      assertThat(fresh.check()).extracting(Finding::kind).containsExactly(Finding.Kind.MISSING);
      assertThatThrownBy(() -> fresh.probe(LEGACY)).hasMessageContaining("no table other_jobs");
      fresh.create(SOURCE);
      fresh.create(LEGACY);
      try (Sink sink = fresh.sink(LEGACY);
          Source worker = fresh.source(LEGACY)) {
        sink.send(List.of(PlainMessage.of("one"), PlainMessage.of("two"))).join();
        Batch batch = next(worker);
        assertThat(bodies(batch.messages())).containsExactly("one", "two");
        batch.settle().join();
      }
      assertThat(fresh.probe(LEGACY).ready()).isZero();
      assertThat(fresh.check()).isEmpty();
    }
  }

  private void add(String payload, int attempts, Long reserved, long due) {
    database.execute(
        "INSERT INTO jobs (queue, payload, attempts, reserved_at, available_at, created_at)"
            + " VALUES ('orders', ?, ?, ?, ?, ?)",
        payload,
        attempts,
        reserved,
        due,
        now - 5000);
  }

  private List<String> queues() {
    return database.column("SELECT queue FROM jobs ORDER BY id");
  }
}
