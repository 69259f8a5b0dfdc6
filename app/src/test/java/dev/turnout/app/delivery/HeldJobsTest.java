package dev.turnout.app.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.delivery.TestEndpoint.Reply;
import dev.turnout.testkit.BrokerFixture;
import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.TestMessage;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** RabbitMQ shows a queue as empty while a delivery holds all its jobs. */
class HeldJobsTest {
  @Test
  void deliverLeavesTheCandidatesQueueOnlyOnceItsJobsAreDone() throws IOException {
    BrokerFixture rabbit = TestBroker.RABBITMQ.fixture("classic");
    try (DeliveredRoute test = new DeliveredRoute(rabbit)) {
      // The breaker's trials spread these over more than drained_after.
      test.candidate.start().behaviour =
          request -> Reply.of(request.number() == 5000 && request.attempt() < 12 ? 503 : 204);
      test.configure(100, 0, "timeout: 5s");
      rabbit.publish(test.route.candidate, List.of(TestMessage.numbered(5000)));
      test.route.publish(1);

      try (Server deliver = test.turnout.spawn("deliver")) {
        deliver.awaitThat("the source's job is done", () -> test.candidate.done.contains(0));
      }
      assertThat(test.candidate.done).contains(5000);
    }
  }
}
