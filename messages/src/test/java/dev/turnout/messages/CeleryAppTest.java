package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The reader and the hook, on what a real Celery application sends. */
class CeleryAppTest {
  private final RedisServer redis = RedisServer.shared();
  private final String queue = "celery-" + UUID.randomUUID();
  private final FrameworkApp app =
      FrameworkApp.celery().with("BROKER_URL", redis.url()).with("QUEUE", queue);

  @Test
  void eachAttemptIsOneLineUnderTheIdThatTheReaderFinds() {
    app.run(
        "1:traced", "2:flaky", "3:broken", "4:fail", "5:positional", "6:compressed", "7:chained");
    List<Job> jobs =
        redis.texts("LRANGE", queue, 0, -1).stream()
            .map(body -> Readers.read(Format.CELERY, body, "order_id", "args.0"))
            .sorted(Comparator.comparing(Job::key))
            .toList();
    try (Server worker = work(app)) {
      worker.awaitThat("every attempt is recorded", () -> app.outcomes(queue).size() >= 11);
    }

    assertThat(jobs).extracting(Job::key).containsExactly("1", "2", "3", "4", "5", "6", "7");
    assertThat(jobs)
        .extracting(Job::obstacle)
        .containsExactly(null, null, null, null, null, null, Reason.CHAINED);
    assertThat(jobs)
        .extracting(job -> Outcomes.story(app.outcomes(queue), job))
        .containsExactly(
            "1 success",
            "1 retry TimeoutError, 2 success",
            "1 retry TimeoutError, 2 retry TimeoutError, 3 failed TimeoutError",
            "1 failed ValueError",
            "1 success",
            "1 success",
            "1 success");
    assertThat(app.outcomes(queue).get(0).get("trace_id").asText())
        .isEqualTo("4bf92f3577b34da6a3ce929d0e0e4736");
    assertThat(app.outcomeFolder("").toFile().list())
        .as("eager calls leave no line")
        .containsExactly(queue);
  }

  @ParameterizedTest
  @CsvSource(
      quoteCharacter = '"',
      value = {"\" 1.10 \", '1.10'", "\" \", \"\""})
  void everyAttemptNamesItsVersionAndItsOwnEffects(String version, String written) {
    app.run("2:flaky");
    try (Server worker = work(app.with("TURNOUT_VERSION", version))) {
      worker.awaitThat("both attempts are recorded", () -> app.outcomes(queue).size() == 2);
    }

    assertThat(Outcomes.field(app.outcomes(queue), "version")).containsOnly(written);
    assertThat(Outcomes.field(app.outcomes(queue), "effects"))
        .containsOnly("[{'idempotency_key':2,'type':'charge'}]");
  }

  @Test
  void anUnwritableFolderCostsOneWarningAndNoTask() throws IOException {
    app.run("1:ok", "2:ok");
    try (Server worker = work(app.with("TURNOUT_OUTCOMES", Outcomes.unwritable()))) {
      Pattern done = Pattern.compile("charge_order\\S+ succeeded");
      worker.awaitThat("both succeed", () -> done.matcher(worker.log()).results().count() == 2);

      assertThat(worker.log())
          .containsOnlyOnce("outcomes are not being recorded")
          .doesNotContain("Traceback");
    }
  }

  private Server work(FrameworkApp configured) {
    return configured.startWorker(
        "-P", "solo", "-l", "info", "-Q", queue, "--without-mingle", "--without-gossip");
  }
}
