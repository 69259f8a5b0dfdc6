package dev.turnout.messages;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.turnout.testkit.OutcomeServer;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** The Laravel hook in a worker that blocks on its queue, and with Horizon's Retry. */
class LaravelOnRedisTest {
  private static final String CONFIG =
      """
      <?php
      namespace Laravel\\Horizon;
      final class Horizon {}
      require_once '%s/integrations/php/OutcomePoster.php';
      $config = require '%<s/testkit/apps/laravel/config.php';
      $config['queue']['connections']['redis']['block_for'] = 0;
      return $config;
      """;

  private final RedisServer redis = RedisServer.shared();
  private final String queue = "laravel-" + UUID.randomUUID();
  private final String key = "shop_database_queues:" + queue;
  private final FrameworkApp app =
      FrameworkApp.laravel(TestDatabase.Kind.SQLITE.create())
          .with("QUEUE_CONNECTION", "redis")
          .with("REDIS_PORT", redis.port())
          .with("QUEUE", queue)
          .with(
              "APP_CONFIG_CACHE",
              Scratch.write(
                  Scratch.folder("config").resolve("config.php"),
                  CONFIG.formatted(Scratch.checkout())));

  @Test
  void aWorkerPostsItsLastOutcomesBeforeItBlocks() {
    app.run("demo:charge", "1:ok", "2:ok", "3:ok");

    try (OutcomeServer router = new OutcomeServer();
        Server worker = app.with("TURNOUT_OUTCOMES", router.url()).startWorker()) {
      worker.awaitThat("all three are posted", () -> router.stored().size() == 3);
      worker.awaitThat(
          "it blocks", () -> String.valueOf(redis.call("CLIENT", "LIST")).contains("cmd=blpop"));
      app.run("demo:charge", "4:ok");
      worker.awaitThat("the next is posted", () -> router.stored().size() == 4);
      worker.kill();

      assertThat(router.stored())
          .extracting(line -> line.get("outcome").asText())
          .containsOnly("success");
    }
  }

  @Test
  void horizonsRetriesKeepTheFirstId() {
    app.run("demo:charge", "1:fail");
    String first = redis.texts("LRANGE", key, 0, -1).get(0);
    String second = retried(first);
    List<String> payloads = List.of(first, second, retried(second));
    payloads.subList(1, 3).forEach(payload -> redis.call("RPUSH", key, payload));

    app.work("--max-jobs=3").assertExit(0);

    String id = TestJson.parse(first).get("uuid").asText();
    assertThat(payloads)
        .extracting(payload -> Readers.read(Format.LARAVEL, payload, "orderId").id())
        .containsOnly(id);
    assertThat(app.outcomes(queue))
        .extracting(line -> line.get("message_id").asText())
        .containsExactly(id, id, id);
  }

  /** The payload that Horizon's Retry pushes for a failed one. */
  private static String retried(String failed) {
    ObjectNode payload = (ObjectNode) TestJson.parse(failed);
    String id = UUID.randomUUID().toString();
    return payload
        .put("retry_of", payload.get("uuid").asText())
        .put("id", id)
        .put("uuid", id)
        .toString();
  }
}
