package dev.turnout.brokers.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CompetingWorkersTest {
  private static final int JOBS = 600;

  @ParameterizedTest
  @EnumSource(Kind.class)
  void eachJobGoesToOneOfTwoRoutersOrToAWorkerThatStillReadsTheSource(Kind kind) throws Exception {
    TableFixture table = new TableFixture(kind.create());
    List<String> taken = new CopyOnWriteArrayList<>();
    List<String> jobs = IntStream.range(0, JOBS).mapToObj(Integer::toString).toList();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      List<Future<?>> takers =
          List.of(
              threads.submit(() -> route(table.database(), TableTestRoute.LEGACY, taken)),
              threads.submit(() -> route(table.database(), TableTestRoute.CANDIDATE, taken)),
              threads.submit(() -> work(table.database(), taken)));
      for (int from = 0; from < JOBS; from += 20) {
        table.insert("orders", jobs.subList(from, from + 20));
      }
      for (Future<?> taker : takers) {
        taker.get(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS);
      }
    } finally {
      threads.shutdownNow();
    }

    assertThat(taken).containsExactlyInAnyOrderElementsOf(jobs);
    String movedOrReserved = "SELECT id FROM jobs WHERE (queue = 'orders') = (attempts = 1)";
    assertThat(table.database().query(movedOrReserved)).hasSize(JOBS);
  }

  private static boolean goesOn(List<String> taken) {
    return taken.size() < JOBS && !Thread.currentThread().isInterrupted();
  }

  private static void route(TestDatabase database, QueueRef side, List<String> taken) {
    try (Broker broker = TableTestRoute.open(database, "jobs");
        Source source = broker.source(TableTestRoute.SOURCE)) {
      while (goesOn(taken)) {
        Batch batch = source.fetch(Duration.ofMillis(20));
        if (batch != null) {
          List<SendResult> results = TableTestRoute.sendAll(batch, side);
          List<String> bodies = TableTestRoute.bodies(batch.messages());
          IntStream.range(0, results.size())
              .filter(i -> results.get(i) instanceof SendResult.Confirmed)
              .forEach(i -> taken.add(bodies.get(i)));
          batch.settle().join();
        }
      }
    }
  }

  /** Reserves jobs as Laravel does, and never finishes them. */
  private static Void work(TestDatabase database, List<String> taken) throws SQLException {
    boolean sqlite = database.kind() == Kind.SQLITE;
    String next =
        "SELECT id, payload FROM jobs WHERE queue = 'orders' AND reserved_at IS NULL"
            + " ORDER BY id LIMIT 1"
            + (sqlite ? "" : " FOR UPDATE SKIP LOCKED");
    try (Connection worker = database.connect()) {
      while (goesOn(taken)) {
        TestDatabase.query(worker, sqlite ? "BEGIN IMMEDIATE" : "BEGIN");
        for (List<String> job : TestDatabase.query(worker, next)) {
          TestDatabase.query(
              worker,
              "UPDATE jobs SET reserved_at = ?, attempts = attempts + 1 WHERE id = ?",
              Instant.now().getEpochSecond(),
              job.get(0));
          taken.add(job.get(1));
        }
        TestDatabase.query(worker, "COMMIT");
        LockSupport.parkNanos(1_000_000);
      }
    }
    return null;
  }
}
