package dev.turnout.brokers.beanstalkd;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.MessageEdit;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.beanstalkd.Beanstalkd;
import dev.turnout.testkit.beanstalkd.BeanstalkdClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Reclaim and dead letters. The scene's source stands for the candidate. */
class RolloutTest {
  private final BeanstalkdTestRoute scene = new BeanstalkdTestRoute(Beanstalkd.shared());
  private final BeanstalkdClient client = scene.client;

  @AfterEach
  void close() {
    scene.close();
  }

  private Source backlog() {
    return scene.broker.backlog(QueueRef.named(scene.source));
  }

  private List<SendResult> reclaim() {
    List<SendResult> results = new ArrayList<>();
    try (Source backlog = backlog()) {
      for (Batch batch; (batch = backlog.fetch(Duration.ofMillis(50))) != null; ) {
        results.addAll(scene.send(batch));
        batch.settle().join();
      }
    }
    return results;
  }

  private String bury(String body) {
    String id = scene.put(scene.source, body, 0, 60);
    client.ask("reserve-job " + id);
    client.ask("bury " + id + " 7");
    return id;
  }

  @Test
  void reclaimsReadyAndDelayedJobsAndLeavesReservedAndBuriedOnes() {
    bury("dead");
    client.ask("reserve-job " + scene.put(scene.source, "running", 0, 60));
    scene.put(scene.source, "ready", 0, 60);
    scene.put(scene.source, "soon", 20, 60);
    scene.put(scene.source, "later", 600, 77);

    List<Map<String, Long>> moved =
        reclaim().stream()
            .map(sent -> client.stats("stats-job " + ((SendResult.Confirmed) sent).destinationId()))
            .toList();

    assertThat(moved).hasSize(3);
    assertThat(moved.get(0)).containsEntry("delay", 0L);
    assertThat(moved.get(1).get("delay")).isBetween(10L, 20L);
    assertThat(moved.get(2).get("delay")).isBetween(590L, 600L);
    assertThat(moved.get(2)).containsEntry("ttr", 77L);
    assertThat(client.count(scene.source, "ready", "delayed")).isZero();
    assertThat(client.count(scene.source, "reserved", "buried")).isEqualTo(2);
    assertThat(scene.broker.drained(QueueRef.named(scene.source)).getAsBoolean()).isFalse();
  }

  @Test
  void reclaimsFromAPausedTube() {
    scene.put(scene.source, "a", 0, 60);
    client.ask("pause-tube " + scene.source + " 600");

    assertThat(reclaim()).hasExactlyElementsOfTypes(SendResult.Confirmed.class);
    assertThat(scene.probe(scene.source).isEmpty()).isTrue();
  }

  @Test
  void aDelayedJobKeepsItsDelayWhenReclaimDiesAndStaysWithAWorkerThatGetsIt() {
    String id = scene.put(scene.source, "a", 600, 60);
    try (Source dying = backlog()) {
      assertThat(dying.fetch(Waits.LIMIT).messages()).hasSize(1);
    }
    assertThat(client.count(scene.source, "delayed")).isEqualTo(1);

    try (Source backlog = backlog()) {
      Batch batch = backlog.fetch(Waits.LIMIT);
      client.ask("reserve-job " + id);
      assertThat(scene.send(batch)).containsExactly(new SendResult.Gone());
      batch.settle().join();
    }
    assertThat(client.count(scene.source, "reserved")).isEqualTo(1);
    assertThat(scene.probe(scene.legacy).isEmpty()).isTrue();
  }

  @Test
  void buriedJobsStayBuriedDuringAPassAndAreNoArrivals() {
    QueueRef dlq = QueueRef.named(scene.source + ":buried");
    List<String> ids = List.of(bury("a"), bury("b"), bury("c"));
    DeadLetterCounter arrivals = scene.broker.deadLetterCounter(dlq);
    String cursor = arrivals.since(null).cursor();

    try (DeadLetterReader box = scene.broker.openDeadLetters(dlq)) {
      // As in the moment between a look's reserve and its bury.
      client.ask("reserve-job " + ids.get(2));
      cursor = arrivals.since(cursor).cursor();
      client.ask("bury " + ids.get(2) + " 7");
      assertThat(arrivals.since(cursor).count()).isZero();

      bury("later");
      List<DeadLetter> letters = box.next();
      assertThat(letters).extracting(DeadLetter::id).isEqualTo(ids);
      assertThat(client.count(scene.source, "buried")).isEqualTo(4);
      box.remove(letters.subList(1, 2));
      assertThat(box.next()).isEmpty();
    }
    assertThat(client.count(scene.source, "buried")).isEqualTo(3);
    assertThat(client.stats("stats-job " + ids.get(0))).containsEntry("pri", 7L);
    assertThat(client.stats("stats-job " + ids.get(1))).isEmpty();
  }

  @Test
  void aTubeOfLettersKeepsThoseThatAreNotRemoved() {
    IntStream.range(0, 150).forEach(n -> scene.put(scene.source, "job " + n, 0, 60));
    try (DeadLetterReader box = scene.broker.openDeadLetters(QueueRef.named(scene.source))) {
      scene.put(scene.source, "later", 0, 60);
      box.remove(box.next());
      assertThat(box.next()).hasSize(50);
      assertThat(box.next()).isEmpty();
    }
    Waits.forThat("the rest are ready").until(() -> client.count(scene.source, "ready") == 51);
  }

  @Test
  void aRevisedJobArrivesWithItsNewBody() {
    try (BeanstalkdTestRoute own = new BeanstalkdTestRoute(Beanstalkd.shared());
        Source backlog = own.broker.backlog(QueueRef.named(own.source));
        Source legacy = own.broker.source(QueueRef.named(own.legacy))) {
      own.put(own.source, "old", 0, 60);
      Batch batch = backlog.fetch(Waits.LIMIT);
      MessageEdit revision = MessageEdit.ofBody("new".getBytes(UTF_8));
      batch
          .send(List.of(new Send(batch.messages().get(0), QueueRef.named(own.legacy), revision)))
          .join();

      assertThat(legacy.fetch(Waits.LIMIT).messages().get(0).body()).asString().isEqualTo("new");
    }
  }
}
