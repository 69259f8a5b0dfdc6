package dev.turnout.app.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** From an empty folder to a first report, on a queue that already has messages. */
class FirstMinutesTest {
  @Test
  void fourCommandsReachShadowModeAndShowNoPassword() throws IOException {
    RabbitServer server = RabbitServer.shared();
    RabbitFixture broker = new RabbitFixture(server, "classic");
    String queue = "orders-" + UUID.randomUUID();
    broker.create(queue);
    broker.publish(queue, IntStream.range(0, 20).mapToObj(TestMessage::numbered).toList());
    try (Turnout turnout = new Turnout()) {
      Files.writeString(turnout.folder().resolve("message.json"), TestMessage.numbered(0).body());

      Command init =
          turnout
              .command(
                  "init", "--broker", server.url(), "--queue", queue, "--sample", "message.json")
              .assertExit(0);
      turnout.configure(Files.readString(turnout.file()));
      assertThat(turnout.command("check").assertExit(4).out()).contains("`turnout check --create`");
      Command check = turnout.command("check", "--create").assertExit(0);
      assertThat(check.out()).doesNotContain("warning: Queue");
      turnout
          .start()
          .router()
          .awaitThat(
              "all are copied and stored",
              () -> turnout.get("/api/status").body().matches("(?s).*\"shadow\" ?: 20.*"));
      Command compare = turnout.command("compare", "--html", "report.html").assertExit(3);

      assertThat(broker.take(queue + ".legacy")).hasSize(20);
      assertThat(broker.take(queue + ".shadow")).hasSize(20);
      assertThat(server.url()).contains(":guest@");
      assertThat(
              List.of(
                  init.toString(),
                  check.toString(),
                  compare.toString(),
                  turnout.router().log(),
                  turnout.get("/api/status").body(),
                  turnout.get("/metrics").body(),
                  Files.readString(turnout.folder().resolve("report.html"))))
          .noneMatch(shown -> shown.contains(":guest"));
    }
  }
}
