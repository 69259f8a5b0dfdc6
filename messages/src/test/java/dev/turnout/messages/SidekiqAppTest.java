package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reader and the hook, on what a real Sidekiq application pushes. */
class SidekiqAppTest {
  private final RedisServer redis = RedisServer.shared();
  private final String queue = "sidekiq-" + UUID.randomUUID();
  private final FrameworkApp app =
      FrameworkApp.sidekiq().with("REDIS_URL", redis.url()).with("QUEUE", queue);

  @Test
  void eachAttemptIsOneLineUnderTheIdThatTheReaderFinds() {
    app.run("1:ok", "2:flaky", "3:broken", "4:fail", "5:unknown");
    List<Job> jobs =
        redis.texts("LRANGE", "queue:" + queue, 0, -1).stream()
            .map(body -> Readers.read(Format.SIDEKIQ, body, "args.0"))
            .sorted(Comparator.comparing(Job::key))
            .toList();
    try (Server worker = app.startWorker("-c", "3", "-q", queue)) {
      worker.awaitThat("every attempt is recorded", () -> app.outcomes(queue).size() >= 8);
    }

    assertThat(jobs)
        .extracting(job -> Outcomes.story(app.outcomes(queue), job))
        .containsExactly(
            "1 success",
            "1 retry IOError, 2 success",
            "1 retry ArgumentError, 2 retry ArgumentError, 3 failed ArgumentError",
            "1 failed ArgumentError",
            "1 failed NameError");
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {"\" 1.10 \", '1.10'", "\" \", \"\""})
  void everyAttemptNamesItsVersionAndItsOwnEffects(String version, String written) {
    app.run("2:flaky");
    try (Server worker = app.with("TURNOUT_VERSION", version).startWorker("-c", "1", "-q", queue)) {
      worker.awaitThat("both attempts are recorded", () -> app.outcomes(queue).size() == 2);
    }

    assertThat(Outcomes.field(app.outcomes(queue), "version")).containsOnly(written);
    assertThat(Outcomes.field(app.outcomes(queue), "effects"))
        .containsOnly("[{'idempotency_key':2,'type':'charge'}]");
  }

  @Test
  void anUnwritableFolderCostsOneWarningAndNoJob() throws IOException {
    app.run("1:ok", "2:ok");
    FrameworkApp blocked = app.with("TURNOUT_OUTCOMES", Outcomes.unwritable());
    try (Server worker = blocked.startWorker("-c", "1", "-q", queue)) {
      worker.awaitThat("both are done", () -> worker.log().split(": done", -1).length == 3);

      assertThat(worker.log())
          .containsOnlyOnce("outcomes are not being recorded")
          .doesNotContain("fail");
    }
  }
}
