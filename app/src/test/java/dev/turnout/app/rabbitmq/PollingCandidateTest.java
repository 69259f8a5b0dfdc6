package dev.turnout.app.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.GetResponse;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** RabbitMQ counts no consumer for a candidate that polls with basic.get, as Symfony's does. */
class PollingCandidateTest {
  private static final int BACKLOG = 400;
  private static final Duration JOB = Duration.ofMillis(250);

  /** Longer than the 10 s after which a queue that does not move counts as abandoned. */
  private static final Duration WORKING = Duration.ofSeconds(13);

  private final RabbitFixture rabbit = new RabbitFixture(RabbitServer.shared(), "classic");
  @AutoClose private final TestRoute route = new TestRoute(rabbit);
  private final List<String> ran = new ArrayList<>();

  @Test
  void anOrderedRouteLetsItFinishWhenTheShareDropsToZero() {
    Turnout turnout = route.configure(100, 0, "ordered: true").start();
    turnout.awaitSplit(100, 0);
    List<TestMessage> backlog = route.publish(BACKLOG);
    Waits.forThat("all are routed").until(() -> rabbit.ready(route.candidate) == BACKLOG);

    route.configure(0, 0, "ordered: true");
    Waits.forThat("the handover begins")
        .pollInterval(JOB)
        .until(() -> !runOneJob() || turnout.metric("turnout_consuming") == 0);
    List<TestMessage> later = route.publish(20);
    Waits.forThat("the candidate has worked for a while")
        .pollInterval(JOB)
        .during(WORKING)
        .failFast("legacy got a message", () -> rabbit.ready(route.legacy) > 0)
        .until(this::runOneJob);
    ran.addAll(rabbit.take(route.candidate));

    assertThat(ran).isEqualTo(backlog.stream().map(TestMessage::body).toList());
    route.awaitIn(later, route.legacy);
    assertThat(turnout.metric("turnout_order_breaks_total")).isZero();
  }

  /** Returns whether the candidate's queue had a job. */
  private boolean runOneJob() {
    return rabbit.call(
        channel -> {
          GetResponse job = channel.basicGet(route.candidate, /* autoAck= */ false);
          if (job == null) {
            return false;
          }
          ran.add(new String(job.getBody(), UTF_8));
          channel.basicAck(job.getEnvelope().getDeliveryTag(), /* multiple= */ false);
          return true;
        });
  }
}
