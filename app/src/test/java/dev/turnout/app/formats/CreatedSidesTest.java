package dev.turnout.app.formats;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import dev.turnout.testkit.tables.TestDatabase;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class CreatedSidesTest {
  @Test
  void messengerAcceptsTheQueuesThatCheckHasCreated() {
    RabbitServer server = RabbitServer.shared();
    String source = "q" + UUID.randomUUID().toString().substring(0, 8);
    String legacy = source + ".legacy";
    new RabbitFixture(server, "classic")
        .call(channel -> channel.queueDeclare(source, true, false, false, Map.of()));
    try (Turnout turnout = new Turnout()) {
      turnout.configure(
          """
          routes:
            orders:
              broker: %s
              format: symfony
              source: %s
              legacy: {queue: %s, dlq: %2$s.failed}
              key: orderId
          """
              .formatted(server.url(), source, legacy));

      assertThat(turnout.command("check", "--create").assertExit(0).out())
          .doesNotContain("dead-letter");
    }

    String dsn = server.url() + "/";
    FrameworkApp app =
        FrameworkApp.symfony(TestDatabase.Kind.SQLITE.create())
            .with("MESSENGER_DSN", dsn + source)
            .with("SIDES", JsonNodeFactory.instance.objectNode().put(legacy, dsn + legacy))
            .with("FAILED_DSN", dsn + source + ".failed");
    app.work(legacy, "--time-limit=1").assertExit(0);
    app.run("messenger:setup-transports");
  }
}
