package dev.turnout.app.worker;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.sqs.SqsFixture;
import dev.turnout.worker.Outcome;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

class DeadLetterCommandTest {
  @Test
  @Tag("slow")
  void removesAPassedTimeLimitAndLeavesALetterWhoseLimitCannotBeRemoved() throws IOException {
    String job = "{\"uuid\":\"u\",\"job\":\"Ship@fire\",\"retryUntil\":1600000000,\"data\":{}}";
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(job.getBytes(UTF_8));
    }
    SqsFixture sqs = SqsFixture.standard();
    try (TestRoute route = new TestRoute(sqs)) {
      Path folder = route.configure(0, 0, "format: laravel").folder();
      sqs.send(
          route.candidateDlq,
          Stream.of(job, Base64.getEncoder().encodeToString(packed.toByteArray()))
              .map(body -> SendMessageBatchRequestEntry.builder().messageBody(body))
              .toList());

      Command replay = InProcess.turnout(folder, "dlq", "replay", "orders");

      assertThat(replay.err()).contains("Left 1 message whose time limit has passed");
      assertThat(sqs.take(route.legacy)).containsExactly(job.replace("1600000000", "null"));
      Waits.forThat("the other is back").until(() -> sqs.take(route.candidateDlq).size() == 1);
    }
  }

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
