package dev.turnout.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.kafka.KafkaFixture;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaClockTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 5})
  void aRouterWhoseClockIsSetBackJoinsItsGroupAgain(int secondsAheadBefore) {
    try (TestRoute route = new TestRoute(KafkaFixture.shared())) {
      FalseClock clock = new FalseClock(route.turnout);
      route.configure(0, 0).start();
      clock.set(Duration.ofSeconds(secondsAheadBefore));
      route.awaitIn(route.publish(10), route.legacy);

      clock.set(secondsAheadBefore > 0 ? Duration.ZERO : Duration.ofDays(-3));
      List<TestMessage> samples = route.publish(10);

      route
          .turnout
          .router()
          .awaitThat("it notices", () -> route.turnout.log().contains("set back, so the Kafka"));
      route.awaitIn(samples, route.legacy);
      route.awaitIn(route.publish(10), route.legacy);
      assertThat(KafkaFixture.shared().topics.read(route.legacy)).hasSize(30);
    }
  }
}
