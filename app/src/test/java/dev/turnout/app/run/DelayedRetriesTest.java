package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** From RabbitMQ 4.3 on, a quorum queue can hold back a retry, and does not count it meanwhile. */
@EnabledIfSystemProperty(named = "turnout.current", matches = "true")
class DelayedRetriesTest {
  @Test
  void aRollbackDoesNotReportAnEmptyBacklogAndMovesTheRetryOnceItIsDue() {
    RabbitFixture rabbit = new RabbitFixture(RabbitServer.shared(), "quorum");
    try (TestRoute route = new TestRoute(rabbit)) {
      rabbit.delete(route.candidate);
      rabbit.create(
          route.candidate, Map.of("x-delayed-retry-type", "all", "x-delayed-retry-min", 20_000));
      Turnout turnout = route.configure(100, 0).start();
      turnout.awaitSplit(100, 0);
      List<TestMessage> sent = route.publish(1);
      Waits.forThat("a consumer gives it back")
          .until(() -> rabbit.call(channel -> channel.basicGet(route.candidate, false)) != null);

      route.configure(0, 0).awaitSplit(0, 0);

      Waits.forThat("status says so")
          .untilAsserted(
              () ->
                  assertThat(turnout.get("/api/status").body())
                      .contains("does not count the retries that it delays"));
      route.awaitIn(sent, route.legacy);
    }
  }
}
