package dev.turnout.app.rabbitmq;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class UndeliverableMessageTest {
  private final RabbitFixture rabbit = new RabbitFixture(RabbitServer.shared(), "quorum");

  @Test
  void aMessageNearItsDeliveryLimitIsParkedAndTheRestWaitUnharmed() {
    try (TestRoute route = new TestRoute(rabbit)) {
      rabbit.delete(route.source);
      rabbit.create(route.source, Map.of("x-delivery-limit", 2));
      rabbit.delete(route.legacy);
      rabbit.create(
          route.legacy,
          Map.of("x-queue-type", "classic", "x-max-length", 0, "x-overflow", "reject-publish"));
      List<TestMessage> samples = route.publish(50);
      Turnout turnout = route.configure(0, 0);

      for (int returns = 0; returns < 2; returns++) {
        turnout.launch().awaitThat("a send is refused", () -> holds(turnout));
        assertThat(turnout.metric("turnout_parked_total")).isZero();
        turnout.router().kill();
      }
      turnout.launch().awaitThat("the next message is refused", () -> holds(turnout));

      turnout
          .router()
          .awaitThat("it is counted", () -> turnout.metric("turnout_parked_total") == 1);
      rabbit.delete(route.legacy);
      rabbit.create(route.legacy);
      route.awaitIn(samples.subList(1, 50), route.legacy);

      assertThat(turnout.command("dlq", "show", "orders", "m-0").assertExit(0).out())
          .contains("parked-", samples.get(0).body());
      turnout.command("dlq", "replay", "orders").assertExit(0);
      assertThat(rabbit.take(route.legacy)).containsExactly(samples.get(0).body());
      assertThat(route.status().path("parked").asInt(-1)).isZero();
    }
  }

  private static boolean holds(Turnout turnout) {
    return turnout.router().log().contains("is full or not taking messages");
  }
}
