package dev.turnout.app.worker;

import static dev.turnout.worker.Outcome.Result.FAILED;
import static dev.turnout.worker.Outcome.Result.SUCCESS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.worker.Handler;
import dev.turnout.worker.Outcome;
import dev.turnout.worker.PermanentFailure;
import dev.turnout.worker.RetryLater;
import dev.turnout.worker.RunningWorker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/**
 * What a worker promises on every broker, checked on a real server. The scenarios mostly wait, so
 * they run side by side, each on queues of its own. {@code -Dscenario=REGEX} picks some.
 */
public abstract class WorkerContract {
  /** A key that is no whole number, so that the payload does not fit its record. */
  private static final String MALFORMED = "1.5";

  /** The same fixture on every call. */
  protected abstract BrokerFixture broker();

  /** Further settings for each worker, beside those in the fixture's route. */
  protected Map<String, String> settings() {
    return Map.of();
  }

  /** False where the queue itself gives messages in another order than they were published. */
  protected boolean deliversInOrder() {
    return true;
  }

  private interface Scenario {
    void play(WorkerTestBed stage) throws Exception;
  }

  @TestFactory
  Stream<DynamicTest> keepsItsPromises() {
    Map<String, Scenario> scenarios =
        new TreeMap<>(
            Map.of(
                "order",
                this::runsKeysInParallelAndEachInOrder,
                "bound",
                this::holdsNoMoreThanItCanRun,
                "retries",
                this::retriesAndDeadLetters,
                "stall",
                this::aFailingKeyHoldsUpOnlyItself,
                "lease",
                this::aLongJobKeepsItsLease,
                "shutdown",
                this::finishesWhatItCanAndGivesBackTheRest,
                "kill",
                this::aKilledWorkersJobComesBack,
                "outage",
                this::holdsAFailedJobWhileTheDlqIsOut,
                "shadow",
                this::aShadowDeadLettersNothing,
                "copies",
                this::aLiveWorkerRunsNoCopy));
    scenarios.put("deploys", this::aLongJobOutlastsOneDeployAfterAnother);
    scenarios.keySet().removeIf(name -> !name.matches(System.getProperty("scenario", ".*")));
    // All queues first, since some fixtures cannot create them from several threads.
    Map<String, WorkerTestBed> stages = new TreeMap<>();
    scenarios.keySet().forEach(name -> stages.put(name, stage()));
    return scenarios.keySet().stream()
        .map(
            name -> {
              FutureTask<Boolean> played =
                  new FutureTask<>(
                      () -> {
                        try (WorkerTestBed stage = stages.get(name)) {
                          scenarios.get(name).play(stage);
                          return true;
                        }
                      });
              new Thread(played, name).start();
              return dynamicTest(
                  name,
                  () -> {
                    try {
                      played.get();
                    } catch (ExecutionException e) {
                      throw e.getCause();
                    }
                  });
            })
        .toList()
        .stream();
  }

  @Test
  void losesNothingWhenTheBrokerRestarts() {
    try (WorkerTestBed stage = stage()) {
      CountDownLatch restarted = new CountDownLatch(1);
      stage.publish(0, 100, n -> n);
      // With free threads, so that it has reason to call the broker throughout.
      stage.set("concurrency", 200).set("timeout", "5m").start((order, job) -> restarted.await());
      Waits.forThat("jobs run").until(() -> stage.gauge("in.flight") > 0);
      broker().restart();
      restarted.countDown();
      stage.publish(100, 120, n -> n);
      stage.awaitResults(SUCCESS, 120);
      stage.finish();
    }
  }

  private WorkerTestBed stage() {
    WorkerTestBed stage = new WorkerTestBed(broker());
    settings().forEach(stage::set);
    return stage;
  }

  private void runsKeysInParallelAndEachInOrder(WorkerTestBed stage) {
    List<TestMessage> samples = stage.publish(0, 240, n -> n % 12);
    CountDownLatch eightAtOnce = new CountDownLatch(8);
    Set<Long> busy = ConcurrentHashMap.newKeySet();
    Queue<WorkerTestBed.Order> ran = new ConcurrentLinkedQueue<>();
    stage
        .set("key", "order_id")
        .set("concurrency", 8)
        .start(
            (order, job) -> {
              assertThat(busy.add(order.orderId())).as("the key was idle").isTrue();
              eightAtOnce.countDown();
              eightAtOnce.await();
              Thread.sleep(order.number() % 5);
              ran.add(order);
              busy.remove(order.orderId());
            });
    stage.awaitResults(SUCCESS, 240);
    stage.finish();
    assertThat(stage.outcomes).hasSameSizeAs(samples).allMatch(one -> one.attempt() == 1);
    if (deliversInOrder()) {
      assertThat(ran.stream().collect(Collectors.groupingBy(WorkerTestBed.Order::orderId)).values())
          .allSatisfy(lane -> assertThat(lane).extracting(WorkerTestBed.Order::number).isSorted());
    }
  }

  private void holdsNoMoreThanItCanRun(WorkerTestBed stage) {
    stage.publish(0, 200, n -> n);
    CountDownLatch open = new CountDownLatch(1);
    stage.set("concurrency", 3).start((order, job) -> open.await());
    Waits.forThat("three run").until(() -> stage.gauge("in.flight") == 3);
    Waits.forThat("no more are taken")
        .during(Duration.ofSeconds(1))
        .until(() -> stage.gauge("in.flight") == 3 && stage.gauge("waiting") == 0);
    open.countDown();
    stage.awaitResults(SUCCESS, 200);
    stage.finish();
  }

  private void retriesAndDeadLetters(WorkerTestBed stage) {
    List<TestMessage> samples = stage.publish(0, 5, n -> n == 3 ? MALFORMED : n);
    Queue<Instant> tries = new ConcurrentLinkedQueue<>();
    stage
        .set("attempts", 3)
        .start(
            (order, job) -> {
              if (order.number() == 0 && tries.add(Instant.now()) && job.attempt() == 1) {
                throw new RetryLater("busy", Duration.ofSeconds(2));
              } else if (order.number() == 1) {
                throw new IllegalStateException("always");
              } else if (order.number() == 2) {
                throw new PermanentFailure("no such customer: Zoë");
              }
            });
    stage.awaitResults(SUCCESS, 2);
    stage.awaitResults(FAILED, 3);
    stage.finish();
    assertThat(stage.attemptsAt(0)).containsExactly("1 RETRY", "2 SUCCESS");
    assertThat(Duration.between(tries.remove(), tries.remove()))
        .isGreaterThan(Duration.ofMillis(1900));
    assertThat(stage.attemptsAt(1)).containsExactly("1 RETRY", "2 RETRY", "3 FAILED");
    assertThat(stage.deadLetters())
        .extracting(
            letter -> new String(letter.message().body(), UTF_8),
            DeadLetter::attempts,
            DeadLetter::reason)
        .containsExactlyInAnyOrder(
            tuple(samples.get(1).body(), 3, "java.lang.IllegalStateException: always"),
            tuple(
                samples.get(2).body(),
                1,
                "dev.turnout.worker.PermanentFailure: no such customer: Zoë"),
            tuple(
                samples.get(3).body(),
                1,
                "MalformedPayload: The payload cannot be used: Order.orderId does not fit its type."));
  }

  private void aFailingKeyHoldsUpOnlyItself(WorkerTestBed stage) {
    stage.publish(0, 3, n -> 0);
    stage.publish(3, 60, n -> n);
    AtomicBoolean mended = new AtomicBoolean();
    Queue<Integer> ran = new ConcurrentLinkedQueue<>();
    stage
        .set("key", "order_id")
        .set("concurrency", 1)
        .set("attempts", 10_000)
        .set("max_backoff", "200ms");
    stage.start(
        (order, job) -> {
          if (order.orderId() == 0) {
            assertThat(mended).isTrue();
            ran.add(order.number());
          }
        });
    stage.awaitResults(SUCCESS, 57);
    mended.set(true);
    stage.awaitResults(SUCCESS, 60);
    stage.finish();
    if (deliversInOrder()) {
      assertThat(ran).containsExactly(0, 1, 2);
    }
  }

  /** With free threads, so that the worker would itself be given a message whose lease ran out. */
  private void aLongJobKeepsItsLease(WorkerTestBed stage) {
    stage.publish(0, 2, n -> 0);
    stage
        .set("key", "order_id")
        .start((order, job) -> Thread.sleep(stage.outcomes.isEmpty() ? 6000 : 0));
    stage.awaitResults(SUCCESS, 2);
    stage.finish();
    assertThat(stage.outcomes).extracting(Outcome::attempt).containsExactly(1, 1);
  }

  /** One worker has all the time and the next has none, so that no job races a deadline. */
  private void finishesWhatItCanAndGivesBackTheRest(WorkerTestBed stage)
      throws InterruptedException {
    stage.publish(0, 1, n -> n);
    CountDownLatch stopping = new CountDownLatch(1);
    // A job counts as in flight well before a cold JVM reaches its handler.
    AtomicInteger entered = new AtomicInteger();
    Handler<WorkerTestBed.Order> handler =
        (order, job) -> {
          entered.incrementAndGet();
          (order.number() == 0 ? stopping : new CountDownLatch(1)).await();
        };
    stage.set("lease", "10m").set("timeout", "10m");
    RunningWorker patient = stage.set("concurrency", 1).set("shutdown", "1m").start(handler);
    Waits.forThat("one runs").until(() -> entered.get() == 1);
    stage.publish(1, 30, n -> n);

    Thread closing = new Thread(patient::close);
    closing.start();
    Waits.forThat("it is stopping")
        .until(() -> closing.getState() == Thread.State.WAITING && !patient.isHealthy());
    stopping.countDown();
    closing.join();
    patient.await();
    assertThat(stage.outcomes).extracting(Outcome::result).containsExactly(SUCCESS);

    RunningWorker hasty = stage.set("concurrency", 2).set("shutdown", "0").start(handler);
    Waits.forThat("two more run").until(() -> entered.get() == 3);
    hasty.close();
    hasty.await();
    assertThat(stage.outcomes)
        .extracting(Outcome::errorType)
        .containsExactly(null, "Shutdown", "Shutdown");

    stage.set("shutdown", "").start((order, job) -> {});
    stage.awaitResults(SUCCESS, 30);
    stage.finish();
    assertThat(stage.attemptsAt(0)).containsExactly("1 SUCCESS");
  }

  /** The handler is deaf to its interruption, so it still runs when its worker has gone. */
  private void aLongJobOutlastsOneDeployAfterAnother(WorkerTestBed stage) {
    stage.publish(0, 1, n -> n);
    stage.set("lease", "10m").set("timeout", "10m").set("shutdown", "0");
    Semaphore released = new Semaphore(0);
    for (int deploy = 0; deploy < 4; deploy++) {
      AtomicInteger entered = new AtomicInteger();
      try (RunningWorker old =
          stage.start(
              (order, job) -> {
                entered.incrementAndGet();
                released.acquireUninterruptibly();
              })) {
        Waits.forThat("it runs").until(() -> entered.get() == 1);
      } finally {
        released.release();
      }
    }

    stage.start((order, job) -> {});
    stage.awaitResults(SUCCESS, 1);
  }

  /** Later jobs have finished around it, which must not carry a position past it. */
  private void aKilledWorkersJobComesBack(WorkerTestBed stage) {
    stage.publish(0, 30, n -> n);
    Server process = stage.launch(StuckWorker.class);
    process.awaitThat(
        "all have run",
        () ->
            process.log().lines().filter(line -> line.startsWith("ran ")).distinct().count() == 30);
    Waits.forThat("it has had time to settle them")
        .during(Duration.ofSeconds(1))
        .until(process.handle()::isAlive);
    process.kill();
    stage.start((order, job) -> {});
    Waits.forThat("the unfinished job runs again").until(() -> !stage.attemptsAt(0).isEmpty());
    stage.finish();
  }

  private void holdsAFailedJobWhileTheDlqIsOut(WorkerTestBed stage) {
    RunningWorker worker = stage.start((order, job) -> {});
    Waits.forThat("it consumes").until(worker::isHealthy);
    BrokerFixture.Outage outage = broker().outages().get(0);
    outage.begin().accept(stage.dlq);
    List<TestMessage> malformed = stage.publish(0, 1, n -> MALFORMED);
    stage.awaitResults(FAILED, 1);
    stage.publish(1, 20, n -> n);
    stage.awaitResults(SUCCESS, 19);
    outage.end().accept(stage.dlq);
    stage.finish();
    assertThat(stage.deadLetters())
        .isNotEmpty()
        .allMatch(
            letter -> new String(letter.message().body(), UTF_8).equals(malformed.get(0).body()));
  }

  private void aShadowDeadLettersNothing(WorkerTestBed stage) {
    stage.publish(0, 3, n -> n == 0 ? MALFORMED : n);
    stage.set("live_queue", "").set("shadow_queue", stage.queue).set("attempts", 2);
    stage.start((order, job) -> assertThat(order.number()).isEqualTo(2));
    stage.awaitResults(FAILED, 2);
    stage.awaitResults(SUCCESS, 1);
    stage.finish();
    assertThat(stage.deadLetters()).isEmpty();
  }

  /** The worker is there before the first copy, when nothing can tell it yet. */
  private void aLiveWorkerRunsNoCopy(WorkerTestBed stage) {
    String shadow = stage.readTheShadowsQueue();
    RunningWorker live = stage.set("live_queue", shadow).start((order, job) -> {});
    Waits.forThat("it consumes").until(live::isHealthy);
    stage.mirror(TestMessage.numbered(0));
    Waits.forThat("it has met the copy")
        .until(() -> live.hasStopped() || !stage.outcomes.isEmpty());

    assertThat(stage.outcomes).isEmpty();
    assertThatThrownBy(live::await).hasMessageContaining("a route's shadow queue");
    stage.set("live_queue", "").set("shadow_queue", shadow).start((order, job) -> {});
    stage.awaitResults(SUCCESS, 1);
  }
}
