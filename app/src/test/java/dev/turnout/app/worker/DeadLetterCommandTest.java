package dev.turnout.app.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.worker.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadLetterCommandTest {
  @Test
  void listsWhatAWorkerGaveUpOnAndReplaysItAsItWas() {
    ListFixture lists = ListFixture.plain(RedisServer.shared());
    try (WorkerTestBed stage = new WorkerTestBed(lists).set("attempts", 2)) {
      List<TestMessage> published = stage.publish(0, 1, n -> 7);
      stage.start(
          (order, job) -> {
            throw new IOException("the gateway is down");
          });
      stage.awaitResults(Outcome.Result.FAILED, 1);
      stage.finish();

      JsonNode listed = stage.command("dlq", "list", "orders", "--json").assertExit(0).json();
      assertThat(listed.findValuesAsText("attempts")).containsExactly("2");
      assertThat(listed.toString()).contains("java.io.IOException");
      stage.command("dlq", "replay", "orders").assertExit(0);
      assertThat(lists.take(stage.queue.replace("-candidate", "-legacy")))
          .containsExactly(published.get(0).body());
    }
  }
}
