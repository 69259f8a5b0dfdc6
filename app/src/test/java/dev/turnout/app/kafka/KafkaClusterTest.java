package dev.turnout.app.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaCluster;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaServer;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Three nodes with Kafka's default timeouts. */
@Tag("cluster")
class KafkaClusterTest {
  private static final Duration PROMISE = Duration.ofSeconds(30);

  @AutoClose private static final KafkaCluster CLUSTER = new KafkaCluster("");
  private static final KafkaFixture KAFKA = CLUSTER.fixture();

  @Test
  void aSourcePartitionWithNoLeaderStopsNoOtherEvenAtAStart() {
    KafkaServer third = CLUSTER.nodes().get(2);
    try (TestRoute route = new TestRoute(KAFKA)) {
      TopicPartition away = new TopicPartition(route.source, 2);
      KAFKA.topics.delete(route.source);
      Map<Integer, List<Integer>> oneOnEach = Map.of(0, List.of(1), 1, List.of(2), 2, List.of(3));
      KafkaTopics.get(
          KAFKA.topics.admin.createTopics(List.of(new NewTopic(route.source, oneOnEach))).all());
      Waits.forThat("it has a leader")
          .ignoreExceptions()
          .until(() -> KAFKA.topics.leader(away) == 3);
      TestMessage waiting = publish(route, 0, 2);
      third.kill();
      try {
        Waits.forThat("it has no leader")
            .ignoreExceptions()
            .until(() -> KAFKA.topics.leader(away) < 0);
        // The group has no offsets at the first start, and has at the second.
        for (int start = 1; start <= 2; start++) {
          route.configure(30, 0).start();
          route.awaitIn(List.of(publish(route, start, start - 1)), route.legacy, route.candidate);
          route.turnout.router().stop();
        }
        route.turnout.start();
      } finally {
        third.start();
        CLUSTER.awaitWhole();
      }

      route.awaitIn(List.of(waiting), route.legacy, route.candidate);
      assertThat(route.deliveries.duplicates(route.legacy, route.candidate)).isZero();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void routingResumesAfterEachNodeIsLostInTurn(boolean frozen) {
    try (TestRoute route = new TestRoute(KAFKA)) {
      Turnout turnout = route.configure(30, 0).start();
      for (KafkaServer node : CLUSTER.nodes()) {
        publishToAll(route, 2000);
        if (frozen) {
          node.freeze();
        } else {
          node.kill();
        }
        long lostAt = System.nanoTime();
        try {
          publishToAll(route, 100);
          int all = route.deliveries.all().size();
          turnout
              .router()
              .awaitThat("all is routed", () -> turnout.metric("turnout_routed_total") >= all);
          Duration taken = Duration.ofNanos(System.nanoTime() - lostAt);
          System.out.println("Gap of " + taken);
          assertThat(taken).as(turnout::log).isLessThan(PROMISE);
        } finally {
          if (frozen) {
            node.thaw();
          } else {
            node.start();
          }
          CLUSTER.awaitWhole();
        }
      }

      route.awaitAll();
      assertThat(route.deliveries.duplicates(route.legacy, route.candidate)).isZero();
      assertThat(route.deliveries.orderBreaks(route.legacy)).isEmpty();
    }
  }

  /** By a producer that gives a lost node up sooner than the router does. */
  private static void publishToAll(TestRoute route, int count) {
    int first = route.deliveries.all().size();
    List<TestMessage> samples =
        IntStream.range(first, first + count).mapToObj(TestMessage::numbered).toList();
    route.deliveries.published(samples);
    KAFKA.send(
        Map.of(
            "metadata.max.age.ms",
            2000,
            "request.timeout.ms",
            2000,
            "socket.connection.setup.timeout.ms",
            1000),
        samples.stream()
            .map(
                sample ->
                    new ProducerRecord<>(
                        route.source, sample.key().getBytes(UTF_8), sample.body().getBytes(UTF_8)))
            .toList());
  }

  private static TestMessage publish(TestRoute route, int number, int partition) {
    TestMessage sample = TestMessage.numbered(number);
    route.deliveries.published(List.of(sample));
    KAFKA.send(
        Map.of(),
        List.of(
            new ProducerRecord<>(route.source, partition, null, sample.body().getBytes(UTF_8))));
    return sample;
  }
}
