package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;

import dev.turnout.app.cli.InProcess;
import dev.turnout.app.worker.WorkerTestBed;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.sqs.SqsFixture;
import java.net.http.HttpRequest.BodyPublishers;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * The share of an ordered route moves up and down under load, with slow consumers on both sides.
 */
class HandoverTest {
  private static final int MOVES = 20;
  private static final int KEYS = 12;
  private static final int[] SHARES = {60, 20, 100, 40, 0};

  private record Run(int number, String side, long began, long ended) {}

  /** Side by side, since each mostly waits for its consumers. */
  @Test
  void keepsOrderOnKafkaAndSqsFifo() {
    CompletableFuture<Void> sqs =
        CompletableFuture.runAsync(() -> keepsOrder(SqsFixture.fifo()), HandoverTest::inNewThread);
    assertAll(() -> keepsOrder(KafkaFixture.shared()), sqs::join);
  }

  private static void inNewThread(Runnable work) {
    new Thread(work).start();
  }

  @Test
  void stoppedCandidatesBacklogGoesFirstWhereTheBrokerShowsNoConsumers() {
    BrokerFixture broker = ListFixture.plain(RedisServer.shared());
    try (TestRoute route = new TestRoute(broker)) {
      Turnout turnout = route.configure(100, 0, "ordered: true").start();
      turnout.awaitSplit(100, 0);
      route.publish(100);
      Waits.forThat("all are routed").until(() -> broker.isDrained(route.source));
      route.configure(0, 0, "ordered: true").awaitSplit(0, 0);
      route.publish(100);
      Waits.forThat("all are on legacy")
          .until(() -> broker.isDrained(route.source) && broker.isDrained(route.candidate));
      assertThat(broker.take(route.legacy).stream().map(TestMessage::numberIn))
          .hasSize(200)
          .isSorted();
      assertThat(turnout.metric("turnout_order_breaks_total")).isZero();
    }
  }

  @Test
  void aResumeDuringAReclaimWaitsForWhatWasMovedToLegacy() {
    BrokerFixture broker = SqsFixture.fifo();
    try (TestRoute route = new TestRoute(broker)) {
      Turnout turnout = route.configure(100, 0).start();
      turnout.awaitSplit(100, 0);
      List<TestMessage> before = route.publish(20);
      Waits.forThat("all are routed").until(() -> broker.isDrained(route.source));
      post(turnout, "rollback");
      Waits.forThat("all are reclaimed").until(() -> broker.isDrained(route.candidate));
      post(turnout, "resume");
      List<TestMessage> after = route.publish(20);

      turnout.router().awaitThat("it drops", () -> turnout.log().contains("share 100 -> 0"));
      assertThat(broker.take(route.candidate)).isEmpty();
      route.awaitIn(before, route.legacy);
      route.awaitIn(after, route.legacy, route.candidate);
      turnout.awaitSplit(100, 0);
    }
  }

  private static void post(Turnout turnout, String command) {
    var request = turnout.request("/api/routes/orders/" + command);
    assertThat(turnout.send(request.POST(BodyPublishers.noBody())).statusCode()).isEqualTo(200);
  }

  @Test
  void aNewSaltWaitsForBothSidesToFinish() {
    BrokerFixture broker = ListFixture.plain(RedisServer.shared());
    try (TestRoute route = new TestRoute(broker)) {
      Turnout turnout = route.configure(50, 0, "ordered: true").start();
      turnout.awaitSplit(50, 0);
      List<TestMessage> before = route.publish(100);
      Waits.forThat("all are routed").until(() -> broker.isDrained(route.source));

      assertThat(turnout.router().stop()).isZero();
      route.configure(50, 0, "ordered: true", "salt: other").start();
      assertThat(turnout.metric("turnout_share_percent")).isZero();
      route.awaitIn(before, route.candidate, route.legacy);

      turnout.awaitSplit(50, 0);
      assertThat(turnout.log()).containsSubsequence("share 50 -> 0: the salt", "share 0 -> 50");
      assertThat(turnout.metric("turnout_order_breaks_total")).isZero();
    }
  }

  @Test
  void aRenamedRouteWaitsForWhatTheCandidateGotUnderTheOldName() {
    BrokerFixture broker = ListFixture.plain(RedisServer.shared());
    try (TestRoute route = new TestRoute(broker)) {
      Turnout turnout = route.configure(100, 0, "ordered: true").start();
      List<TestMessage> before = route.publish(20);
      Waits.forThat("all are routed").until(() -> broker.isDrained(route.source));
      assertThat(turnout.router().stop()).isZero();
      List<TestMessage> after = route.publish(20);

      turnout.configure(route.yaml(0, 0, "ordered: true").replace("orders:", "sales:")).launch();
      turnout.router().awaitThat("it waits", () -> turnout.log().contains("queue is drained"));
      assertThat(broker.take(route.legacy)).isEmpty();

      route.awaitIn(before, route.candidate);
      route.awaitIn(after, route.legacy);
      assertThat(turnout.metric("turnout_order_breaks_total")).isZero();
    }
  }

  @Test
  void aRollbackOnANewStoreMovesTheBacklogAheadOfNewMessages() {
    BrokerFixture broker = ListFixture.plain(RedisServer.shared());
    try (TestRoute route = new TestRoute(broker)) {
      broker.publish(
          route.candidate, IntStream.range(0, 20).mapToObj(TestMessage::numbered).toList());
      broker.publish(
          route.source, IntStream.range(20, 40).mapToObj(TestMessage::numbered).toList());
      Turnout turnout = route.configure(50, 0, "ordered: true");
      InProcess.turnout(turnout.folder(), "rollback", "orders").assertExit(0);

      turnout.start();

      Waits.forThat("all are on legacy")
          .until(() -> broker.isDrained(route.source) && broker.isDrained(route.candidate));
      assertThat(broker.take(route.legacy).stream().map(TestMessage::numberIn))
          .hasSize(40)
          .isSorted();
    }
  }

  private void keepsOrder(BrokerFixture broker) {
    Queue<Run> runs = new ConcurrentLinkedQueue<>();
    try (TestRoute route = new TestRoute(broker);
        WorkerTestBed legacy = consumer(broker, route.legacy, "legacy", runs);
        WorkerTestBed candidate = consumer(broker, route.candidate, "candidate", runs)) {
      Turnout turnout = route.configure(0, 0).start();
      AtomicBoolean moving = new AtomicBoolean(true);
      CompletableFuture<Integer> producer =
          CompletableFuture.supplyAsync(
              () -> produce(broker, route, moving, runs), HandoverTest::inNewThread);
      try {
        for (int move = 0; move < MOVES; move++) {
          int share = SHARES[move % SHARES.length];
          route.configure(share, 0);
          turnout.awaitSplit(share, 0);
          turnout
              .router()
              .awaitThat("the handover ends", () -> turnout.metric("turnout_consuming") == 1);
          double routed = turnout.metric("turnout_routed_total");
          turnout
              .router()
              .awaitThat(
                  "traffic flows", () -> turnout.metric("turnout_routed_total") >= routed + 30);
        }
      } finally {
        moving.set(false);
      }
      int produced = producer.join();
      turnout
          .router()
          .awaitThat(
              "all have run", () -> runs.stream().map(Run::number).distinct().count() == produced);

      assertThat(runs.stream().filter(run -> run.side().equals("candidate")))
          .hasSizeGreaterThan(100);
      assertThat(breaks(runs)).as("breaks on %s", broker.getClass().getSimpleName()).isEmpty();
      assertThat(turnout.metric("turnout_order_breaks_total")).isZero();
    }
  }

  @Test
  void checkerFindsAnOvertakingAndAnOverlap() {
    Run first = new Run(0, "legacy", 10, 20);
    assertThat(
            breaks(List.of(first, new Run(KEYS, "candidate", 21, 30), new Run(1, "legacy", 0, 99))))
        .isEmpty();
    assertThat(breaks(List.of(first, new Run(KEYS, "candidate", 1, 2)))).hasSize(1);
    assertThat(breaks(List.of(first, new Run(KEYS, "candidate", 19, 30)))).hasSize(1);
  }

  /** Runs that began before their key's previous message had ended. */
  private static List<Run> breaks(Collection<Run> runs) {
    Map<Integer, Run> previous = new HashMap<>();
    return runs.stream()
        .sorted(Comparator.comparingInt(Run::number))
        .filter(
            run -> {
              Run before = previous.put(run.number() % KEYS, run);
              return before != null && run.began() < before.ended();
            })
        .toList();
  }

  /** Keeps a backlog of about 60 messages ahead of the consumers. */
  private int produce(
      BrokerFixture broker, TestRoute route, AtomicBoolean moving, Queue<Run> runs) {
    AtomicInteger next = new AtomicInteger();
    while (moving.get()) {
      broker.publish(
          route.source,
          IntStream.range(next.get(), next.addAndGet(30))
              .mapToObj(number -> new TestMessage(number, Integer.toString(1000 + number % KEYS)))
              .toList());
      Waits.forThat("the consumers catch up")
          .until(() -> !moving.get() || next.get() - runs.size() <= 60);
    }
    return next.get();
  }

  private WorkerTestBed consumer(BrokerFixture broker, String queue, String side, Queue<Run> runs) {
    WorkerTestBed stage =
        new WorkerTestBed(broker)
            .set("live_queue", queue)
            .set("key", "order_id")
            .set("lease", "30s");
    stage.set("group", broker instanceof KafkaFixture ? queue : "");
    stage.start(
        (order, context) -> {
          long began = System.nanoTime();
          // The job's own work. Legacy's is slower, so that a moved key would overtake it.
          Thread.sleep(side.equals("legacy") ? 60 : 25);
          runs.add(new Run(order.number(), side, began, System.nanoTime()));
        });
    return stage;
  }
}
