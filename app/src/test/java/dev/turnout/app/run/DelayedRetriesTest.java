package dev.turnout.app.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

/** From RabbitMQ 4.3 on, a quorum queue can hold back a retry, and does not count it meanwhile. */
@EnabledIfSystemProperty(named = "turnout.current", matches = "true")
class DelayedRetriesTest {
  private final RabbitFixture rabbit =
      new RabbitFixture(RabbitServer.shared(), "quorum").withoutRetryDelay();
  @AutoClose private final Connection consumers = RabbitServer.shared().connect();
  @AutoClose private final TestRoute route = new TestRoute(rabbit);
  private final AtomicInteger failures = new AtomicInteger();

  @Test
  void aRollbackTakesARetryFromACandidateThatKeepsFailingIt() throws IOException {
    delayRetries(route.candidate, 5000);
    failAll(route.candidate);
    Turnout turnout = route.configure(100, 0).start();
    turnout.awaitSplit(100, 0);
    List<TestMessage> sent = route.publish(1);
    Waits.forThat("it has failed").until(() -> failures.get() > 0);

    route.configure(0, 0).awaitSplit(0, 0);

    Waits.forThat("status does not report an empty backlog")
        .until(() -> turnout.get("/api/status").body().contains("does not count the retries"));
    route.awaitIn(sent, route.legacy);
    Waits.forThat("status reports the end")
        .until(() -> !turnout.get("/api/status").body().contains("does not count the retries"));
  }

  @Test
  void finishWaitsForARetryThatKeepsFailing() throws IOException {
    delayRetries(route.legacy, 1000);
    Channel failing = failAll(route.legacy);
    Turnout turnout = route.configure(0, 0, "delayed_retry_max: 0s").start();
    List<TestMessage> sent = route.publish(1);
    Waits.forThat("it has failed").until(() -> failures.get() > 0);

    assertThat(turnout.command("finish", "orders", "--abandon").assertExit(4).out())
        .contains("such as a delayed retry");

    failing.abort();
    route.awaitIn(sent, route.legacy);
    assertThat(turnout.command("finish", "orders", "--abandon").assertExit(0).out())
        .contains(route.candidate + ".retry.long", "sends to them: " + route.candidateDlq);
  }

  @Test
  void anOrderedRouteRaisesItsShareAlthoughTheDelayExceedsAMinute() throws IOException {
    delayRetries(route.legacy, 63_000);
    // With no consumer, one slow answer would make the depth unknown and restart the wait.
    failAll(route.legacy);
    Turnout turnout = route.configure(0, 0, "ordered: true").start();

    route.configure(50, 0, "ordered: true");

    Waits.forThat("the share rises")
        .atMost(Duration.ofSeconds(90))
        .pollInterval(Duration.ofSeconds(1))
        .until(() -> turnout.metric("turnout_share_percent") == 50);
    assertThat(turnout.log()).doesNotContain("did not finish");
  }

  @Test
  void finishDoesNotGoAheadOfARetryThatAPolicyDelays() throws IOException {
    delayByPolicy(route.legacy, 2000);
    Channel failing = failAll(route.legacy);
    Turnout turnout = route.configure(0, 0).start();
    List<TestMessage> sent = route.publish(1);
    Waits.forThat("it has failed").until(() -> failures.get() > 0);
    assertThat(turnout.router().stop()).isZero();

    assertThat(turnout.command("finish", "orders", "--abandon").assertExit(4).out())
        .contains("set delayed_retry_max");

    failing.abort();
    route.awaitIn(sent, route.legacy);
    route.configure(0, 0, "delayed_retry_max: 2s").start();
    turnout.command("finish", "orders", "--abandon").assertExit(0);
  }

  @Test
  void aRollbackTakesARetryThatAPolicyDelays() throws IOException {
    delayByPolicy(route.candidate, 3000);
    failAll(route.candidate);
    Turnout turnout = route.configure(100, 0).start();
    turnout.awaitSplit(100, 0);
    List<TestMessage> sent = route.publish(1);
    Waits.forThat("it has failed").until(() -> failures.get() > 0);

    route.configure(0, 0).awaitSplit(0, 0);

    route.awaitIn(sent, route.legacy);
    Waits.forThat("status does not report an empty backlog")
        .until(() -> turnout.get("/api/status").body().contains("set delayed_retry_max"));
  }

  @Test
  void aRouteThatStatesNoDelayHandsOverAndFinishes() {
    String[] keys = {"ordered: true", "delayed_retry_max: 0s"};
    Turnout turnout = route.configure(0, 0, keys).start();

    route.configure(50, 0, keys).awaitSplit(50, 0);
    route.configure(0, 0, keys).awaitSplit(0, 0);

    assertThat(turnout.log()).doesNotContain("did not finish");
    turnout.command("finish", "orders", "--abandon").assertExit(0);
  }

  @Test
  void aRaiseWaitsUntilTheRouteStatesAPolicysDelay() {
    delayByPolicy(route.legacy, 1000);
    Turnout turnout = route.configure(0, 0, "ordered: true").start();

    route.configure(50, 0, "ordered: true");

    Waits.forThat("the raise is put off")
        .until(() -> turnout.log().contains("50 is pending: queue"));
    route.awaitIn(route.publish(20), route.legacy);
    assertThat(turnout.log()).doesNotContain("handing over");
    assertThat(turnout.command("check").assertExit(0).out()).contains("set delayed_retry_max");
    assertThat(turnout.metric("turnout_share_percent")).isZero();

    assertThat(turnout.router().stop()).isZero();
    // Another share is tried at once, where the pending one would wait for its next turn.
    route.configure(60, 0, "ordered: true", "delayed_retry_max: 1s").start().awaitSplit(60, 0);
  }

  private static void delayByPolicy(String side, int millis) {
    String definition = "{\"delayed-retry-type\":\"all\",\"delayed-retry-min\":" + millis + "}";
    RabbitServer.shared().control("set_policy", side, "^" + side + "$", definition);
  }

  private void delayRetries(String side, int millis) {
    rabbit.delete(side);
    rabbit.create(
        side,
        Map.of(
            "x-delayed-retry-type",
            "all",
            "x-delayed-retry-min",
            millis,
            "x-delayed-retry-max",
            millis));
  }

  private Channel failAll(String side) throws IOException {
    Channel channel = consumers.createChannel();
    channel.basicConsume(
        side,
        (tag, delivery) -> {
          channel.basicNack(delivery.getEnvelope().getDeliveryTag(), false, /* requeue= */ true);
          failures.incrementAndGet();
        },
        tag -> {});
    return channel;
  }
}
