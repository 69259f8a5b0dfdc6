package dev.turnout.app.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class LaravelRetriesPlanTest {
  private static final String PLAN =
      """
      format: laravel
      abort: {error_rate: 5%, every: 200ms, maturity: 2s, margin: 20%}
      plan: {steps: [shadow, 50], hold: 1s}""";

  private final RabbitFixture rabbit = new RabbitFixture(RabbitServer.shared(), "classic");
  @AutoClose private final TestRoute route = new TestRoute(rabbit);

  @Test
  void aPlanWaitsUntilTheRouteSaysWhereRetriesGo() {
    Turnout turnout = route.configure(100, 0, PLAN).start();
    turnout.awaitSplit(0, 100);
    runJobs(0);
    Waits.forThat("the guard has passed the step")
        .until(() -> route.status().toString().contains("\"pass\""));
    Waits.forThat("it stays at its step")
        .during(Duration.ofSeconds(4))
        .until(() -> turnout.metric("turnout_share_percent") == 0);
    assertThat(turnout.log()).contains("amq.direct", "a plan does not advance");

    assertThat(turnout.router().stop()).isZero();
    route.configure(100, 0, PLAN, "retry_exchange: amq.direct").start();
    runJobs(200);
    turnout.awaitSplit(50, 0);
  }

  private void runJobs(int first) {
    List<TestMessage> jobs =
        IntStream.range(first, first + 200).mapToObj(TestMessage::numbered).toList();
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder()
            .headers(Map.of("laravel", Map.of("attempts", 0)))
            .build();
    rabbit.call(
        channel -> {
          channel.queueBind(route.source, "amq.direct", route.source);
          for (TestMessage job : jobs) {
            String body =
                "{\"id\":\"%s\",\"job\":\"order.paid\",\"data\":{\"order_id\":%s}}"
                    .formatted(job.id(), job.key());
            channel.basicPublish("amq.direct", route.source, properties, body.getBytes(UTF_8));
          }
          return true;
        });
    Waits.forThat("they are routed").until(() -> rabbit.isDrained(route.source));
    List.of(route.legacy, route.shadow).forEach(rabbit::take);
    route.report("legacy", "success", jobs);
    route.report("shadow", "success", jobs);
  }
}
