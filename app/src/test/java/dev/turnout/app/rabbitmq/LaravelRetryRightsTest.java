package dev.turnout.app.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LaravelRetryRightsTest {
  @Test
  void jobsWaitUntilTheLoginMayBindTheirRetries() {
    try (RabbitServer server = new RabbitServer(List.of(), "")) {
      RabbitFixture rabbit = new RabbitFixture(server, "classic");
      try (TestRoute route = new TestRoute(rabbit)) {
        rabbit.call(channel -> channel.queueBind(route.source, "amq.direct", route.source));
        server.control("set_permissions", "guest", ".*", ".*", "^(?!amq[.]direct)");
        Turnout turnout = route.configure(0, 0, "format: laravel").start();

        publish(rabbit, route.source);
        Waits.forThat("status says why")
            .until(() -> turnout.command("status").out().contains("retries would be dropped"));
        assertThat(rabbit.ready(route.legacy)).isZero();

        server.control("set_permissions", "guest", ".*", ".*", ".*");
        Waits.forThat("the job is routed").until(() -> rabbit.ready(route.legacy) == 1);
        publish(rabbit, route.legacy);
        Waits.forThat("its retry comes back").until(() -> rabbit.ready(route.legacy) == 2);
      }
    }
  }

  private static void publish(RabbitFixture rabbit, String key) {
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder()
            .headers(Map.of("laravel", Map.of("attempts", 0)))
            .build();
    byte[] job = "{\"id\":\"1\",\"job\":\"order.paid\",\"data\":{\"order_id\":1}}".getBytes(UTF_8);
    rabbit.call(
        channel -> {
          channel.basicPublish("amq.direct", key, properties, job);
          return true;
        });
  }
}
