package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdClient;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RoutingTest {
  private final BeanstalkdTestRoute scene = new BeanstalkdTestRoute(Beanstalkd.shared());

  @AfterEach
  void close() {
    scene.close();
  }

  @Test
  void forwardsMirrorsAndRestoresBytesPriorityAndTtr() {
    byte[] body = new byte[65_535];
    new Random(1).nextBytes(body);
    System.arraycopy("\r\ndelete 1\r\n".getBytes(UTF_8), 0, body, 0, 12);
    scene.client.use(scene.source).put(body, 4_294_967_295L, 0, 777);
    Batch batch = scene.fetch();
    Message job = batch.messages().get(0);
    scene.send(batch);
    scene.sink(scene.legacy, job, scene.broker.restore(job.body(), job.metadata()));
    assertThat(batch.settle().join()).isTrue();

    scene.client.watchOnly(scene.legacy);
    for (int copy = 0; copy < 3; copy++) {
      assertThat(scene.client.take())
          .usingRecursiveComparison()
          .isEqualTo(new BeanstalkdClient.Taken(body, 4_294_967_295L, 777));
    }
    assertThat(scene.client.count(scene.source, "ready", "reserved")).isZero();
  }

  @Test
  void keepsTheOrderOfABacklogAndItsEmptyJobs() {
    List<String> bodies =
        IntStream.range(0, 700).mapToObj(n -> n % 100 == 0 ? "" : "job " + n).toList();
    bodies.forEach(body -> scene.put(scene.source, body, 0, 60));
    while (scene.client.count(scene.source, "ready") > 0) {
      Batch batch = scene.fetch();
      scene.send(batch);
      batch.settle();
    }
    scene.client.watchOnly(scene.legacy);
    assertThat(
            Stream.generate(scene.client::take)
                .takeWhile(Objects::nonNull)
                .map(job -> new String(job.body(), UTF_8)))
        .containsExactlyElementsOf(bodies);
  }

  @Test
  void aDelayedJobWaitsOnceAndTheDefaultTubeIsLeftAlone() {
    scene.put("default", "not ours", 0, 60);
    long start = System.nanoTime();
    scene.put(scene.source, "delayed", 1, 60);
    Batch batch = scene.fetch();
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));

    String id = ((SendResult.Confirmed) scene.send(batch).get(0)).destinationId();
    assertThat(scene.client.ask("peek " + id)).endsWith("delayed");
    assertThat(scene.client.stats("stats-job " + id))
        .containsEntry("delay", 0L)
        .containsEntry("reserves", 0L);
  }

  @Test
  void holdingKeepsAJobPastItsTtrAndTakesNoMore() {
    String id = scene.put(scene.source, "held", 0, 2);
    scene.fetch();
    scene.put(scene.source, "later", 0, 60);
    Waits.forThat("its TTR has passed")
        .until(
            () -> {
              scene.consumer().hold();
              return scene.client.stats("stats-job " + id).get("age") >= 3;
            });
    assertThat(scene.client.stats("stats-job " + id)).containsEntry("timeouts", 0L);
    assertThat(scene.client.count(scene.source, "ready")).isOne();
  }

  @Test
  void aJobWhoseTtrRanOutIsNeitherSentNorDeletedAndComesAgain() {
    scene.put(scene.source, "earlier", 0, 600);
    Batch earlier = scene.fetch();
    scene.put(scene.source, "slow", 0, 1);
    Batch batch = scene.fetch();
    Instant expiry = Instant.now().plusMillis(1010);
    Waits.forThat("its TTR has passed").until(() -> Instant.now().isAfter(expiry));
    // beanstalkd 1.12 can overlook an expiry until that connection's next command.
    earlier.settle();
    Waits.forThat("the server takes it back")
        .until(() -> scene.client.count(scene.source, "ready") == 1);

    assertThat(scene.send(batch)).containsExactly(new SendResult.Gone());
    batch.settle();
    assertThat(scene.client.count(scene.legacy, "ready")).isZero();
    assertThat(scene.fetch().messages().get(0).body()).asString(UTF_8).isEqualTo("slow");
  }

  @Test
  void onAnOrderedRouteNoJobOvertakesOneWhoseTtrRanOut() {
    try (BeanstalkdTestRoute ordered = new BeanstalkdTestRoute(Beanstalkd.shared(), true)) {
      ordered.put(ordered.source, "earlier", 0, 600);
      Batch earlier = ordered.fetch();
      ordered.put(ordered.source, "slow", 0, 1);
      Batch batch = ordered.fetch();
      ordered.put(ordered.source, "later", 0, 600);
      ordered.fetch();
      Instant expiry = Instant.now().plusMillis(1010);
      Waits.forThat("its TTR has passed").until(() -> Instant.now().isAfter(expiry));
      earlier.settle();
      Waits.forThat("the server takes it back")
          .until(() -> ordered.client.count(ordered.source, "ready") == 1);

      assertThatThrownBy(() -> ordered.send(batch)).hasMessageContaining("to keep the order");
      ordered.consumer().close();
      Waits.forThat("both wait again")
          .until(() -> ordered.client.count(ordered.source, "ready") == 2);
    }
  }

  @Test
  void aJobWithTheShortestTtrDoesNotStopFetching() {
    scene.put(scene.source, "first", 0, 1);
    scene.fetch();
    assertThat(scene.consumer().fetch(Duration.ofMillis(2))).isNull();
    scene.put(scene.source, "second", 0, 1);
    assertThat(scene.fetch().messages())
        .anyMatch(job -> Arrays.equals(job.body(), "second".getBytes(UTF_8)));
  }

  @Test
  void stoppingTakesNoMoreAndClosingGivesBackWhatIsOpen() {
    scene.put(scene.source, "open", 0, 600);
    try (Source source = scene.broker.source(QueueRef.named(scene.source))) {
      assertThat(source.fetch(Duration.ofSeconds(1))).isNotNull();
      source.stop();
      scene.put(scene.source, "later", 0, 600);
      assertThat(source.fetch(Duration.ofMillis(10))).isNull();
    }
    Waits.forThat("both are ready").until(() -> scene.client.count(scene.source, "ready") == 2);
  }

  @Test
  void aJobThatIsTooBigDoesNotDisturbItsNeighbours() {
    assertThat(
            scene.sink(
                scene.legacy,
                PlainMessage.of("a"),
                PlainMessage.of("x".repeat(65_536)),
                PlainMessage.of("b")))
        .map(result -> result.getClass().getSimpleName())
        .containsExactly("Confirmed", "Unfit", "Confirmed");
    assertThat(scene.client.count(scene.legacy, "ready")).isEqualTo(2);
  }
}
