package dev.turnout.common;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SchedulerTest {
  private static final Duration MOMENT = Duration.ofMillis(1);

  @Test
  void aRepeatedTaskRunsAgainAfterAnError() {
    AtomicInteger runs = new AtomicInteger();
    try (Scheduler scheduler = new Scheduler()) {
      scheduler.every(
          MOMENT,
          "broken task",
          () -> {
            runs.incrementAndGet();
            throw new NoClassDefFoundError("gone");
          });
      await().until(() -> runs.get() >= 3);
    }
  }

  @Test
  void aStuckTaskRunsOnceAndAFailingOneAgainAndAnIdleOneNever() {
    CompletableFuture<Boolean> freed = new CompletableFuture<>();
    AtomicInteger stuck = new AtomicInteger();
    AtomicInteger failing = new AtomicInteger();
    AtomicInteger idle = new AtomicInteger();
    try (Scheduler scheduler = new Scheduler(MOMENT)) {
      scheduler.whenDue(
          "stuck task",
          () -> true,
          () -> {
            stuck.incrementAndGet();
            freed.join();
          });
      scheduler.whenDue(
          "task with a broken condition",
          () -> {
            throw new IllegalStateException("cannot tell");
          },
          idle::incrementAndGet);
      scheduler.whenDue(
          "failing task",
          () -> true,
          () -> {
            throw new IllegalStateException("run " + failing.incrementAndGet());
          });
      scheduler.whenDue("idle task", () -> false, idle::incrementAndGet);

      await().until(() -> failing.get() >= 3 && stuck.get() > 0);

      assertThat(stuck).hasValue(1);
      assertThat(idle).hasValue(0);
      freed.complete(true);
    }
  }

  @Test
  void moreTasksThanStartInOneRoundAllGetTheirTurn() {
    Set<Integer> asked = ConcurrentHashMap.newKeySet();
    try (Scheduler scheduler = new Scheduler(Duration.ofDays(1))) {
      for (int i = 0; i < 3 * Scheduler.MOST_STARTS; i++) {
        int number = i;
        scheduler.whenDue(
            "busy task",
            () -> {
              asked.add(number);
              return true;
            },
            () -> {});
      }
      for (int round = 1; round <= 3; round++) {
        scheduler.startDue();
        assertThat(asked).hasSize(round * Scheduler.MOST_STARTS);
      }
    }
  }

  @Test
  void aTaskWaitsForItsTurnAndGivesItBack() {
    Semaphore turns = new Semaphore(0);
    AtomicInteger runs = new AtomicInteger();
    BackgroundTask task = new BackgroundTask("report", work -> new Thread(work).start(), turns);

    task.start(runs::incrementAndGet);
    await().until(turns::hasQueuedThreads);
    assertThat(task.isIdle()).isFalse();
    assertThat(runs).hasValue(0);

    turns.release();
    await().until(task::isIdle);
    assertThat(runs).hasValue(1);
    assertThat(turns.availablePermits()).isOne();
  }

  @Test
  void aTaskThatGetsNoThreadCanStartAgain() {
    Executor exhausted =
        work -> {
          throw new OutOfMemoryError("unable to create native thread");
        };
    BackgroundTask task = new BackgroundTask("report", exhausted, new Semaphore(1));

    task.start(() -> {});

    assertThat(task.isIdle()).isTrue();
  }
}
