package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.formats.TimeLimits;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The reader and the hook, on groups and time limits that a real Celery sends. */
class CeleryOptionsTest {
  private static final String PRODUCER =
      """
      from datetime import datetime, timezone
      from celery import group
      from tasks import charge_order as charge
      group([charge.s(1)]).delay()
      group([charge.s(2).set(ignore_result=True)]).delay()
      charge.apply_async([3], eta=datetime(2099, 1, 1, tzinfo=timezone.utc))
      charge.apply_async([4], expires=datetime(2020, 1, 1, tzinfo=timezone.utc))
      """;

  private final RedisServer redis = RedisServer.shared();
  private final String queue = "celery-" + UUID.randomUUID();
  private final FrameworkApp app =
      FrameworkApp.celery().with("BROKER_URL", redis.url()).with("QUEUE", queue);

  @Test
  void readsGroupsAndTimesAndReportsAnExpiredTask() {
    ProcessBuilder producer = new ProcessBuilder("/usr/bin/python3", "-B", "-c", PRODUCER);
    producer.environment().putAll(Map.of("BROKER_URL", redis.url(), "QUEUE", queue));
    Command.run(producer.directory(Scratch.checkout().resolve("testkit/apps/celery").toFile()))
        .assertExit(0);
    List<String> newestFirst = redis.texts("LRANGE", queue, 0, -1);
    List<Job> jobs =
        newestFirst.stream().map(body -> Readers.read(Format.CELERY, body, "args.0")).toList();

    try (Server worker =
        app.startWorker("-P", "solo", "-Q", queue, "--without-mingle", "--without-gossip")) {
      worker.awaitThat("those that are due are recorded", () -> app.outcomes(queue).size() == 3);
    }

    assertThat(jobs).extracting(Job::obstacle).containsExactly(null, null, null, Reason.BATCHED);
    assertThat(newestFirst.subList(0, 3))
        .extracting(body -> TimeLimits.of(Format.CELERY, PlainMessage.of(body)))
        .containsExactly(
            new TimeLimits(null, Instant.parse("2020-01-01T00:00:00Z")),
            new TimeLimits(Instant.parse("2099-01-01T00:00:00Z"), null),
            new TimeLimits(null, null));
    assertThat(app.outcomes(queue))
        .filteredOn(line -> line.get("message_id").asText().equals(jobs.get(0).id()))
        .extracting(line -> line.get("outcome").asText() + " " + line.get("error_type").asText())
        .containsExactly("failed Expired");
  }
}
