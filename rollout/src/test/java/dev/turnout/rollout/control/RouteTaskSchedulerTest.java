package dev.turnout.rollout.control;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Waits;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RouteTaskSchedulerTest {
  private final RouteTaskScheduler scheduler = new RouteTaskScheduler();

  private record Plain(BooleanSupplier due, Runnable work) implements RouteTask {
    @Override
    public boolean isDue() {
      return due.getAsBoolean();
    }

    @Override
    public void run() {
      work.run();
    }
  }

  @AfterEach
  void stop() {
    scheduler.close();
  }

  @Test
  void aStuckDutyRunsOnceAndAFailingOneAgainAndAnIdleOneNever() {
    CompletableFuture<Boolean> freed = new CompletableFuture<>();
    AtomicInteger stuck = new AtomicInteger();
    AtomicInteger failing = new AtomicInteger();
    AtomicInteger idle = new AtomicInteger();
    scheduler.add(
        "stuck",
        new Plain(
            () -> true,
            () -> {
              stuck.incrementAndGet();
              freed.join();
            }));
    scheduler.add(
        "failing",
        new Plain(
            () -> true,
            () -> {
              throw new IllegalStateException("run " + failing.incrementAndGet());
            }));
    scheduler.add("idle", new Plain(() -> false, idle::incrementAndGet));

    startUntil(() -> failing.get() >= 3 && stuck.get() > 0);

    assertThat(stuck).hasValue(1);
    assertThat(idle).hasValue(0);
    freed.complete(true);
  }

  @Test
  void moreDutiesThanStartAtOnceAllGetTheirTurn() {
    Set<Integer> asked = ConcurrentHashMap.newKeySet();
    for (int i = 0; i < 3 * RouteTaskScheduler.MOST_STARTS; i++) {
      int number = i;
      scheduler.add(
          "busy",
          new Plain(
              () -> {
                asked.add(number);
                return true;
              },
              () -> {}));
    }

    for (int round = 1; round <= 3; round++) {
      scheduler.startSome();
      assertThat(asked).hasSize(round * RouteTaskScheduler.MOST_STARTS);
    }
  }

  private void startUntil(BooleanSupplier done) {
    Waits.forThat("the duties have run")
        .until(
            () -> {
              scheduler.startSome();
              return done.getAsBoolean();
            });
  }
}
