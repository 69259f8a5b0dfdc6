package dev.turnout.brokers.kafka;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaGroupsTest {
  private final KafkaTestRoute rig = KafkaTestRoute.create();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void routersJoinAndLeaveWithoutLossOrRepeat(String protocol) {
    rig.use(protocol);
    rig.publish(300);
    SteppedRouter first = rig.pump();
    Batch interrupted = first.fetch();
    interrupted.send(first.sendsFor(interrupted)).join();

    SteppedRouter second = rig.pump();
    SteppedRouter.until(
        "both have routed",
        () -> {
          rig.publish(30);
          return first.committed > 0 && second.committed > 0;
        },
        first,
        second);
    assertThat(interrupted.settle()).isCompletedWithValue(false);
    first.close();
    rig.publish(100);
    rig.drain(second);

    rig.assertRoutedOnceFrom(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aRouterThatFrozeCannotCommitAfterItsSuccessorTookOver(String protocol) {
    rig.use(protocol);
    rig.client.put("max.poll.interval.ms", "1500");
    rig.publish(60);
    SteppedRouter frozen = rig.pump();
    Batch stale = frozen.fetch();
    stale.send(frozen.sendsFor(stale)).join();

    rig.client.remove("max.poll.interval.ms");
    SteppedRouter successor = rig.pump();
    rig.drain(successor);
    // The broker itself would abort the frozen transaction only after a minute.
    Waits.forThat("nothing hides the successor's records")
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(() -> rig.assertRoutedOnceFrom(0));

    CompletableFuture<Boolean> outcome = stale.settle();
    SteppedRouter.until("the stale batch has ended", outcome::isDone, frozen, successor);
    assertThat(outcome).isCompletedWithValue(false);
    rig.publish(60);
    rig.drain(frozen, successor);
    rig.assertRoutedOnceFrom(0);
  }

  @Test
  void continuesExactlyWhereARunningGroupStops() {
    String old = rig.legacy.group();
    rig.start = "group:" + old;
    try (Consumer<byte[], byte[]> worker = KAFKA.topics.consumer(Map.of("group.id", old))) {
      worker.subscribe(List.of(rig.name));
      rig.publish(40);
      KafkaTestRoute.consume(worker, 40);
      Broker broker = rig.broker();
      assertThat(broker.check())
          .anyMatch(found -> !found.isError() && found.text().contains("still reads"));
      assertThatThrownBy(() -> broker.source(rig.source()))
          .hasMessageContaining("Group " + old + " still reads");
      rig.publish(20);
      KafkaTestRoute.consume(worker, 20);
    }
    rig.publish(50);

    // The old consumer keeps its group, and is already back, now on the legacy topic.
    try (Consumer<byte[], byte[]> worker = KAFKA.topics.consumer(Map.of("group.id", old))) {
      worker.subscribe(List.of(rig.legacy.name()));
      Waits.forThat("it has joined")
          .until(
              () -> worker.poll(Duration.ofMillis(20)).isEmpty() && !worker.assignment().isEmpty());
      rig.drain(rig.pump());
    }
    rig.assertRoutedOnceFrom(60);
  }

  @Test
  void latestSkipsTheBacklogOnlyTheFirstTime() {
    rig.start = "latest";
    rig.publish(20);
    rig.pump().close();
    rig.publish(20);
    rig.drain(rig.pump());

    rig.assertRoutedOnceFrom(20);
  }

  @Test
  void doesNotGuessWhereToStart() {
    rig.start = null;
    assertStops("Give the source a `start`");
    rig.start = "group:mistyped";
    assertStops("Group mistyped, which `start` names, has no offsets");
  }

  @Test
  void stopsWhenRecordsWereDeletedBeforeTheyWereRouted() {
    SteppedRouter pump = rig.pump();
    rig.publish(30);
    Map<TopicPartition, RecordsToDelete> all = new HashMap<>();
    KAFKA
        .topics
        .ends(rig.name)
        .forEach((each, end) -> all.put(each, RecordsToDelete.beforeOffset(end)));
    KafkaTopics.get(KAFKA.topics.admin.deleteRecords(all).all());

    assertThatThrownBy(pump::fetch)
        .isInstanceOfSatisfying(BrokerException.class, e -> assertThat(e.needsOperator()).isTrue())
        .hasMessageContainingAll("out of range", "--reset-offsets");
    pump.close();
    assertStops("out of range");
  }

  @Test
  void aSideThatStartsAtLatestStillGetsWhatWasRoutedBefore() {
    rig.publish(20);
    rig.drain(rig.pump());

    try (Consumer<byte[], byte[]> worker =
        KAFKA.topics.consumer(
            Map.of("group.id", rig.legacy.group(), "auto.offset.reset", "latest"))) {
      worker.subscribe(List.of(rig.legacy.name()));
      KafkaTestRoute.consume(worker, 10);
    }
  }

  @Test
  void refusesToShareAGroupWithWorkers() {
    try (Consumer<byte[], byte[]> worker = KAFKA.topics.consumer(Map.of("group.id", rig.name))) {
      worker.subscribe(List.of(rig.name));
      rig.publish(1);
      KafkaTestRoute.consume(worker, 1);

      assertThat(rig.broker().check())
          .anyMatch(found -> found.isError() && found.text().contains("not routers"));
    }
  }

  private void assertStops(String text) {
    Broker broker = rig.broker();
    assertThat(broker.check())
        .anyMatch(found -> found.kind() == Finding.Kind.UNUSABLE && found.text().contains(text));
    assertThatThrownBy(() -> broker.source(rig.source())).hasMessageContaining(text);
  }
}
