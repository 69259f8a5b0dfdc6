package dev.turnout.app.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.MessageProperties;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.rabbitmq.RabbitBrokerType;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitCluster;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import dev.turnout.testkit.rabbitmq.RabbitServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three nodes with the broker's default settings. A queue is led by the node that made it. */
@Tag("cluster")
class RabbitClusterTest {
  private static final Duration PROMISE = Duration.ofSeconds(30);

  /** Asks one node alone, since rabbitmqctl's own lists wait for a frozen one. */
  private static final String UNCONFIRMED =
      """
      lists:sum([N || C <- rabbit_channel:list_local(),
                      {_, N} <- rabbit_channel:info(C, [messages_unconfirmed])]).
      """;

  @AutoClose private final RabbitCluster cluster = new RabbitCluster("");
  private final RabbitServer first = cluster.nodes().get(0);
  private final RabbitServer second = cluster.nodes().get(1);
  private final RabbitServer third = cluster.nodes().get(2);

  /**
   * @param stalled the longest time in which nothing was routed
   * @param readyMeanwhile for how much of that /readyz answered 200
   */
  private record Gap(Duration stalled, Duration readyMeanwhile) {}

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void anOrderedRouteResumesAfterItsLeaderIsKilled(boolean connectedToIt) {
    RabbitServer leader = connectedToIt ? first : second;

    assertThat(lose(leader, true, leader::kill, leader::start).stalled()).isLessThan(PROMISE);
  }

  @Test
  void anOrderedRouteResumesWhileItsLeaderIsFrozen() {
    assertThat(lose(second, true, second::freeze, second::thaw).stalled()).isLessThan(PROMISE);
  }

  @Test
  void aRouteLeavesAFrozenNode() {
    assertThat(lose(second, false, first::freeze, first::thaw).stalled()).isLessThan(PROMISE);
  }

  /** The broker keeps what it delivered to that node until its net_ticktime has passed. */
  @Test
  void anOrderedRouteIsNotReadyUntilTheClusterGivesItsFrozenNodeUp() {
    Gap gap = lose(first, true, first::freeze, first::thaw);

    assertThat(gap.readyMeanwhile()).isLessThan(Duration.ofSeconds(15));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aQueueWithNoLeaderIsNotEmptyAndTakesMessagesOnceItHasOne(boolean ordered) {
    try (TestRoute route = new TestRoute(new RabbitFixture(List.of(third), "quorum"));
        Broker broker = open(route, ordered);
        Sink sink = broker.liveSink(QueueRef.named(route.legacy))) {
      QueueRef candidate = QueueRef.named(route.candidate);
      assertThat(broker.probe(candidate).isEmpty()).isTrue();
      cluster.fixture().publish(route.candidate, List.of(TestMessage.numbered(1)));
      second.kill();
      third.kill();

      Waits.forThat("the depth stays unknown")
          .during(Duration.ofSeconds(7))
          .until(() -> broker.probe(candidate).ready() == null);
      assertThat(send(sink).join()).hasOnlyElementsOfType(SendResult.Refused.class);

      second.start();
      Waits.forThat("it is counted")
          .until(() -> Objects.equals(broker.probe(candidate).ready(), 1L));
      Waits.forThat("a send is confirmed")
          .atMost(PROMISE)
          .until(() -> send(sink).join().contains(SendResult.CONFIRMED));
    }
  }

  @Test
  void aNackFromAClassicQueuesDeadNodeIsNoRefusal() {
    try (TestRoute route = new TestRoute(new RabbitFixture(List.of(third), "classic"));
        Broker broker = open(route, false);
        Sink sink = broker.liveSink(QueueRef.named(route.candidate))) {
      assertThat(send(sink).join()).containsExactly(SendResult.CONFIRMED);
      third.freeze();
      CompletableFuture<List<SendResult>> sent = send(sink);
      Waits.forThat("the first node has passed it on")
          .until(() -> first.control("eval", UNCONFIRMED).strip().equals("1"));
      third.kill();

      assertThat(sent.join())
          .containsExactly(
              new SendResult.Unknown(
                  "Queue " + route.candidate + " went away before it had confirmed."));
    }
  }

  private Broker open(TestRoute route, boolean ordered) {
    return ConfigFile.load(
            route.turnout.file(),
            yaml(route, ordered).getBytes(UTF_8),
            Map.of(),
            List.of(new RabbitBrokerType()))
        .routes()
        .get(TestRoute.NAME)
        .broker()
        .open();
  }

  private static CompletableFuture<List<SendResult>> send(Sink sink) {
    return sink.send(List.of(PlainMessage.of("{}")));
  }

  /** Connects to the first node. */
  private String yaml(TestRoute route, boolean ordered) {
    return route.yaml(30, 0, "ordered: " + ordered).replaceFirst("amqp://\\S+", cluster.url());
  }

  /** Loses a node under traffic, and checks what has arrived once it is back. */
  private Gap lose(RabbitServer leader, boolean ordered, Runnable loss, Runnable mend) {
    try (TestRoute route = new TestRoute(new RabbitFixture(List.of(leader, third), "quorum"))) {
      Turnout turnout = route.turnout.configure(yaml(route, ordered)).start();
      turnout.awaitSplit(30, 0);
      AtomicBoolean producing = new AtomicBoolean(true);
      CompletableFuture<Void> producer =
          CompletableFuture.runAsync(
              () -> produce(route, producing), work -> new Thread(work).start());
      Gap gap;
      try {
        turnout.router().awaitThat("messages flow", () -> routed(turnout) > 1000);
        loss.run();
        gap = awaitFlow(turnout);
        System.out.println(gap);
      } finally {
        producing.set(false);
      }
      producer.join();
      mend.run();

      route.awaitIn(route.deliveries.all(), route.legacy, route.candidate);
      if (ordered) {
        assertThat(route.deliveries.orderBreaks(route.legacy)).isEmpty();
        assertThat(route.deliveries.orderBreaks(route.candidate)).isEmpty();
      }
      return gap;
    }
  }

  /** 200 messages a second over 20 keys, on one channel of the third node. */
  private void produce(TestRoute route, AtomicBoolean producing) {
    RabbitFixture rabbit = new RabbitFixture(List.of(third), "quorum");
    AtomicInteger next = new AtomicInteger();
    rabbit.call(
        channel -> {
          while (producing.get()) {
            List<TestMessage> samples =
                Stream.generate(next::getAndIncrement)
                    .limit(10)
                    .map(number -> new TestMessage(number, Integer.toString(number % 20)))
                    .toList();
            route.deliveries.published(samples);
            for (TestMessage sample : samples) {
              channel.basicPublish(
                  "",
                  route.source,
                  MessageProperties.MINIMAL_PERSISTENT_BASIC,
                  sample.body().getBytes(UTF_8));
            }
            channel.waitForConfirmsOrDie();
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
          }
          return true;
        });
  }

  /** Watches until 1000 more messages have been routed. */
  private static Gap awaitFlow(Turnout turnout) {
    double before = routed(turnout);
    double seen = before;
    long movedAt = System.nanoTime();
    long lookedAt = movedAt;
    long ready = 0;
    Gap longest = new Gap(Duration.ZERO, Duration.ZERO);
    while (seen < before + 1000) {
      LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
      long now = System.nanoTime();
      ready += turnout.isReady() ? now - lookedAt : 0;
      lookedAt = now;
      Gap gap = new Gap(Duration.ofNanos(now - movedAt), Duration.ofNanos(ready));
      longest = gap.stalled().compareTo(longest.stalled()) > 0 ? gap : longest;
      assertThat(gap.stalled()).as(turnout::log).isLessThan(Duration.ofMinutes(2));
      double routed = routed(turnout);
      if (routed > seen) {
        seen = routed;
        movedAt = now;
        ready = 0;
      }
    }
    return longest;
  }

  private static double routed(Turnout turnout) {
    return turnout.metric("turnout_routed_total");
  }
}
