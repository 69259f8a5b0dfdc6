package dev.turnout.app.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.worker.Outcome;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkerUnderLoadTest {
  private static final RedisServer REDIS = RedisServer.shared();
  private static final ListFixture LISTS = ListFixture.plain(REDIS);

  @ParameterizedTest
  @EnumSource(names = {"POSTGRESQL", "MARIADB"})
  void tenThousandJobsTakeEffectOnceThroughKillsAndRedeliveries(TestDatabase.Kind kind)
      throws SQLException {
    TestDatabase database = kind.create();
    database.execute("CREATE TABLE charges (number INT)");
    // One connection for all the looks: PostgreSQL starts a process for each.
    try (Connection watch = database.connect();
        WorkerTestBed stage = new WorkerTestBed(LISTS).set("database", database.url())) {
      int interrupted = 0;
      for (int first = 0; first < 7500; first += 2500) {
        stage.publish(first, first + 2500, n -> n);
        Server worker = launchUntil(stage, watch, first + 500);
        worker.kill();
        interrupted += charges(watch) < first + 2500 ? 1 : 0;
      }
      assertThat(interrupted).as("kills that met unfinished work").isPositive();

      // A frozen worker loses its leases with its transactions open, and then carries on.
      stage.publish(7500, 10_000, n -> n);
      Server frozen = launchUntil(stage, watch, 8000);
      signal(frozen, "-STOP");
      stage.publish(0, 1000, n -> n);
      stage.start(ChargingWorker::charge);
      Waits.forThat("its leases have run out")
          .during(Duration.ofSeconds(5))
          .until(frozen.handle()::isAlive);
      signal(frozen, "-CONT");
      Waits.forThat("all are charged").until(() -> charges(watch) >= 10_000);
      stage.finish();
      assertThat(frozen.stop()).as("the exit code after SIGTERM").isEqualTo(143);

      assertThat(stage.outcomes).anyMatch(Outcome::duplicate);
      assertThat(stage.deadLetters()).isEmpty();
      assertThat(database.query("SELECT count(*), count(DISTINCT number) FROM charges"))
          .containsExactly(List.of("10000", "10000"));
    }
  }

  @Test
  void aBacklogOf200000NeverExceedsTheBound() {
    int backlog = 200_000;
    int bound = 64;
    try (WorkerTestBed stage =
        new WorkerTestBed(LISTS).set("concurrency", bound).set("lease", "1m")) {
      IntStream.range(0, 20)
          .forEach(part -> stage.publish(part * 10_000, (part + 1) * 10_000, n -> n));
      CountDownLatch full = new CountDownLatch(bound);
      AtomicInteger running = new AtomicInteger();
      AtomicInteger finished = new AtomicInteger();
      LongAccumulator mostRunning = new LongAccumulator(Math::max, 0);
      LongAccumulator mostTaken = new LongAccumulator(Math::max, 0);
      stage.start(
          (order, job) -> {
            mostRunning.accumulate(running.incrementAndGet());
            full.countDown();
            full.await();
            if (order.number() % 100 == 0) {
              mostTaken.accumulate(backlog - REDIS.number("LLEN", stage.queue) - finished.get());
            }
            running.decrementAndGet();
            finished.incrementAndGet();
          });
      Waits.forThat("all have run").until(() -> finished.get() >= backlog);
      stage.finish();
      assertThat(finished).hasValue(backlog);
      assertThat(mostRunning.get()).isEqualTo(bound);
      assertThat(mostTaken.get())
          .as("gone from the queue and unfinished")
          .isBetween(1L, (long) bound);
    }
  }

  @Test
  void sigtermFinishesRunningJobsAndGivesBackAStuckOneAtTheDeadline() {
    try (WorkerTestBed stage =
        new WorkerTestBed(LISTS).set("shutdown", "500ms").set("lease", "10m")) {
      List<TestMessage> samples = stage.publish(0, 5, n -> n);
      Server worker = stage.launch(StuckWorker.class);
      worker.awaitThat(
          "all have begun",
          () -> worker.log().lines().filter(line -> line.startsWith("ran ")).count() == 5);
      worker.stop();
      assertThat(LISTS.take(stage.queue)).containsExactly(samples.get(0).body());
    }
  }

  private static Server launchUntil(WorkerTestBed stage, Connection watch, int charges) {
    return stage
        .launch(ChargingWorker.class)
        .awaitThat(charges + " are charged", () -> charges(watch) >= charges);
  }

  private static int charges(Connection watch) throws SQLException {
    return Integer.parseInt(
        TestDatabase.query(watch, "SELECT count(*) FROM charges").get(0).get(0));
  }

  private static void signal(Server process, String signal) {
    Command.run("bash", "-c", "kill " + signal + " " + process.handle().pid()).assertExit(0);
  }
}
