package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The reader and the Sidekiq hook, on errors that Active Job rescues by itself. */
class ActiveJobTest {
  private final RedisServer redis = RedisServer.shared();
  private final String queue = "active-" + UUID.randomUUID();
  private final FrameworkApp app =
      FrameworkApp.sidekiq().with("REDIS_URL", redis.url()).with("QUEUE", queue);
  private final String jobs =
      Scratch.checkout().resolve("messages/src/test/resources/active_jobs.rb").toString();

  @Test
  void retriesAndDiscardsAreReportedUnderTheFirstId() {
    dispatch("discarded", "exhausted", "flaky", "ok");
    List<Job> first = waiting(queue).stream().sorted(Comparator.comparing(Job::key)).toList();
    // As the router does, so that the retries stay in the source until they have been read.
    String side = queue + ".legacy";
    redis.call("RENAME", "queue:" + queue, "queue:" + side);

    List<Job> retries = new ArrayList<>();
    try (Server worker = app.startWorker("-r", jobs, "-c", "2", "-q", side)) {
      for (int count : List.of(2, 1)) {
        worker.awaitThat("the retries are back", () -> waiting(queue).size() == count);
        int lines = count == 2 ? 4 : 6;
        worker.awaitThat("the side is idle", () -> app.outcomes(side).size() == lines);
        retries.addAll(waiting(queue));
        for (int moved = 0; moved < count; moved++) {
          redis.call("RPOPLPUSH", "queue:" + queue, "queue:" + side);
        }
      }
      worker.awaitThat("every attempt is recorded", () -> app.outcomes(side).size() == 7);
    }

    assertThat(first)
        .extracting(job -> Outcomes.story(app.outcomes(side), job))
        .containsExactly(
            "1 failed ArgumentError",
            "1 retry IOError, 2 retry IOError, 3 failed IOError",
            "1 retry IOError, 2 success",
            "1 success");
    assertThat(retries)
        .extracting(job -> job.id() + " " + job.attempt())
        .containsExactlyInAnyOrder(
            first.get(1).id() + " 2", first.get(2).id() + " 2", first.get(1).id() + " 3");
  }

  @Test
  void aRetryCountsSidekiqsOwnAttemptsAndAJobThatEnqueuesItselfIsANewMessage() {
    dispatch("flaky", "periodic");
    List<Job> first = waiting(queue);
    String side = queue + ".legacy";
    for (String job : redis.texts("LRANGE", "queue:" + queue, 0, -1)) {
      // As after two attempts that Sidekiq has retried by itself.
      redis.call("LPUSH", "queue:" + side, "{\"retry_count\":1," + job.substring(1));
    }
    redis.call("DEL", "queue:" + queue);

    try (Server worker = app.startWorker("-r", jobs, "-c", "1", "-q", side)) {
      worker.awaitThat("both are back", () -> waiting(queue).size() == 2);
    }

    List<Job> back = waiting(queue).stream().sorted(Comparator.comparing(Job::key)).toList();
    assertThat(back).extracting(Job::attempt).containsExactly(4, 1);
    assertThat(first)
        .extracting(Job::id)
        .contains(back.get(0).id())
        .doesNotContain(back.get(1).id());
  }

  private void dispatch(String... modes) {
    ProcessBuilder producer = new ProcessBuilder("ruby", jobs);
    producer.command().addAll(List.of(modes));
    producer.environment().putAll(Map.of("REDIS_URL", redis.url(), "QUEUE", queue));
    Command.run(producer).assertExit(0);
  }

  private List<Job> waiting(String name) {
    return redis.texts("LRANGE", "queue:" + name, 0, -1).stream()
        .map(body -> Readers.read(Format.SIDEKIQ, body, "args.0"))
        .toList();
  }
}
