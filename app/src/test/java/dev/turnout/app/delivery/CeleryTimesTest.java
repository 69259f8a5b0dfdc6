package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.app.delivery.TestEndpoint.Reply;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A real Celery's delayed and expiring tasks, through endpoints, a rollback and a replay. */
@Tag("slow")
class CeleryTimesTest {
  private static final String PRODUCER =
      """
      from tasks import charge_order as charge
      charge.apply_async([1], task_id="far", countdown=25, priority=5)
      charge.apply_async([1], task_id="near", countdown=2)
      charge.apply_async([2], task_id="expired", countdown=2, expires=1.5)
      charge.apply_async([3], task_id="refused", expires=8)
      """;

  @AutoClose private final Turnout turnout = new Turnout();
  @AutoClose private final TestEndpoint candidate = new TestEndpoint();
  @AutoClose private final TestEndpoint shadow = new TestEndpoint();
  private final String queue = "celery-" + UUID.randomUUID();

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void eachLiveTaskRunsOnceUnlessItExpiredWhileItWaited(boolean onRabbit) throws IOException {
    String url = onRabbit ? RabbitServer.shared().url() : RedisServer.shared().url();
    candidate.start().behaviour =
        request -> Reply.of(request.header("ce-id").equals("refused") ? 422 : 204);
    shadow.start().shadowIn = Set.of("OPTIONS", "POST");
    turnout.configure(
        """
        routes:
          orders:
            broker: %s
            format: celery
            source: %s
            legacy: %<s.legacy
            candidate: {queue: %<s.candidate, dlq: %<s.dlq, url: "%s"}
            shadow: {queue: %s.shadow, url: "%s"}
            key: args.0
            share: 100
            mirror: 100
            abort: {maturity: 1h, window: 2h}
        """
            .formatted(url, queue, candidate.url(), queue, shadow.url()));
    // Declares the source, as Celery's first producer or worker does.
    celery(
        url, "from tasks import app\napp.amqp.default_queue(app.connection().channel()).declare()");
    command("check", "--create");
    turnout.start().awaitSplit(100, 100);

    celery(url, PRODUCER);
    Instant sent = Instant.now();
    Waits.forThat("the shadow has run all that are due").until(() -> ids(shadow).size() == 3);
    Waits.forThat("the candidate has ended them")
        .until(() -> turnout.metric("turnout_delivery_attempts_total", "candidate") == 3);
    command("rollback", "orders");
    Waits.forThat("the limit has passed").until(() -> Instant.now().isAfter(sent.plusSeconds(8)));
    assertThat(command("dlq", "replay", "orders").out()).contains("Sent 1 message");

    String legacy = queue + ".legacy";
    FrameworkApp app = FrameworkApp.celery().with("BROKER_URL", url).with("QUEUE", queue);
    try (Server worker =
        app.startWorker("-P", "solo", "-Q", legacy, "--without-mingle", "--without-gossip")) {
      worker.awaitThat(
          "legacy has run two", () -> app.outcomes(onRabbit ? legacy : queue).size() == 2);
    }
    Waits.forThat("the shadow has run the last").until(() -> ids(shadow).size() == 4);

    assertThat(ids(candidate)).containsExactlyInAnyOrder("refused", "near");
    assertThat(ids(shadow)).containsExactlyInAnyOrder("refused", "near", "expired", "far");
    assertThat(shadow.requests).allMatch(request -> request.attempt() == 1);
    assertThat(app.outcomes(onRabbit ? legacy : queue))
        .extracting(line -> line.get("message_id").asText() + " " + line.get("outcome").asText())
        .containsExactlyInAnyOrder("refused success", "far success");
  }

  private static List<String> ids(TestEndpoint endpoint) {
    return endpoint.requests.stream().map(request -> request.header("ce-id")).toList();
  }

  private Command command(String... arguments) {
    return InProcess.turnout(turnout.folder(), arguments).assertExit(0);
  }

  private void celery(String url, String program) {
    ProcessBuilder python = new ProcessBuilder("/usr/bin/python3", "-B", "-c", program);
    python.environment().putAll(Map.of("BROKER_URL", url, "QUEUE", queue));
    Command.run(python.directory(Scratch.checkout().resolve("testkit/apps/celery").toFile()))
        .assertExit(0);
  }
}
