package dev.turnout.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Seeds whose faults are short, on the servers that start at once. They run side by side. */
class QuickSeedsTest {
  @TestFactory
  List<DynamicTest> keepsEveryPromise() {
    return List.of(
        started(261_136, Deployment.REDIS, "BROKER_RESTART", "CONNECTIONS_CUT"),
        started(
            3_237_396, Deployment.BEANSTALKD, "STORE_STOPPED", "PAUSE", "RESTART_AFTER_ROLLBACK"),
        started(155_182, Deployment.SQLITE, "STORE_FULL", "SHADOW_OUT"));
  }

  private static DynamicTest started(long seed, Deployment broker, String... faults) {
    FaultSchedule schedule = FaultSchedule.of(seed, broker);
    CompletableFuture<FaultRun.Result> run =
        CompletableFuture.supplyAsync(
            () -> FaultRun.of(schedule, null, Path.of("target/failures")),
            work -> new Thread(work).start());
    return dynamicTest(
        schedule.title(),
        () -> {
          FaultRun.Result result = run.join();
          if (result.error() != null) {
            throw result.error();
          }
          assertThat(result.broken()).isEmpty();
          assertThat(result.faults()).contains(faults);
          assertThat(result.checked().get("verdicts")).isPositive();
          assertThat(result.checked().get("depths")).isPositive();
        });
  }
}
