package dev.turnout.brokers.kafka;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.brokers.kafka.KafkaTestRoute.numbered;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.inspection.ConsumerPosition;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaRollbackTest {
  private final KafkaTestRoute rig = KafkaTestRoute.create();
  private final String group = rig.candidate.group();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void reclaimsWhatTheStoppedCandidateLeftBesideTheLiveRoute() {
    rig.delivery = DeliveryMode.AT_LEAST_ONCE;
    Broker broker = rig.broker();
    Consumer<byte[], byte[]> candidate = candidate(Map.of());
    fillCandidate(1000, 1010);
    KafkaTestRoute.consume(candidate, 10);
    fillCandidate(1010, 1050);

    assertThat(broker.probe(rig.candidate).consumers()).isOne();
    assertThatThrownBy(() -> broker.backlog(rig.candidate))
        .hasMessageContaining("Stopping them would recover 40 messages");

    candidate.close();
    SteppedRouter live =
        rig.closing(new SteppedRouter(broker.source(rig.source()), message -> rig.legacy));
    SteppedRouter reclaim = reclaim(broker);
    rig.publish(20);
    SteppedRouter.until("all is reclaimed", () -> reclaim.committed == 40, live, reclaim);
    assertThat(broker.probe(rig.candidate).consumers()).isZero();
    rig.drain(live);

    Waits.forThat("the commit shows").until(() -> KafkaTestRoute.numbers(rig.legacy).size() == 60);
    assertThat(KAFKA.topics.read(rig.legacy.name()))
        .filteredOn(record -> KafkaTestRoute.number(record.value()) >= 1000)
        .allMatch(record -> record.partition() == KafkaTestRoute.number(record.value()) % 3)
        .extracting(record -> KafkaTestRoute.number(record.value()))
        .containsExactlyInAnyOrderElementsOf(range(1010, 1050));
    Waits.forThat("nothing is left").until(() -> broker.probe(rig.candidate).isEmpty());
    assertThat(rig.closing(broker.backlog(rig.candidate)).fetch(Duration.ZERO)).isNull();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aCandidateThatStartsDuringAReclaimSharesNoRecordWithLegacy(String protocol) {
    rig.client.put("heartbeat.interval.ms", "100");
    fillCandidate(0, 30);
    SteppedRouter reclaim = reclaim(rig.broker());
    Batch moved = reclaim.fetch();
    moved.send(reclaim.sendsFor(moved)).join();
    CompletableFuture<Boolean> outcome = moved.settle();
    reclaim.source.hold();
    assertThat(outcome).isCompletedWithValue(true);
    Batch unfinished = reclaim.fetch();
    unfinished.send(reclaim.sendsFor(unfinished)).join();

    Consumer<byte[], byte[]> candidate =
        candidate(
            protocol.equals("classic")
                ? Map.of("partition.assignment.strategy", RoundRobinAssignor.class.getName())
                : Map.of("group.protocol", protocol));
    // It never commits, so each rebalance repeats its records.
    Set<Integer> processed = new HashSet<>();
    Runnable work =
        () ->
            candidate
                .poll(Duration.ofMillis(20))
                .forEach(record -> processed.add(KafkaTestRoute.number(record.value())));
    assertThatThrownBy(
            () ->
                Waits.forThat("the reclaim gives way")
                    .until(
                        () -> {
                          work.run();
                          reclaim.source.fetch(Duration.ofMillis(20));
                          return false;
                        }))
        .hasMessageContaining("still has consumers");
    reclaim.close();

    Waits.forThat("the candidate has the rest")
        .untilAsserted(
            () -> {
              work.run();
              assertThat(processed).hasSize(20);
            });
    assertThat(Stream.concat(processed.stream(), KafkaTestRoute.numbers(rig.legacy).stream()))
        .containsExactlyInAnyOrderElementsOf(range(0, 30));
  }

  @Test
  void aReclaimThatDiedLeavesNoLossOrRepeat() {
    fillCandidate(0, 30);
    rig.client.put("max.poll.interval.ms", "1000");
    SteppedRouter dead = reclaim(rig.broker());
    Batch stale = dead.fetch();
    stale.send(dead.sendsFor(stale)).join();

    rig.client.remove("max.poll.interval.ms");
    SteppedRouter next = reclaim(rig.broker());
    SteppedRouter.until("all is reclaimed", () -> next.committed == 30, next);

    // The broker itself would abort the dead one's transaction only after a minute.
    Waits.forThat("nothing hides the records")
        .atMost(Duration.ofSeconds(30))
        .untilAsserted(
            () ->
                assertThat(KafkaTestRoute.numbers(rig.legacy))
                    .containsExactlyInAnyOrderElementsOf(range(0, 30)));
  }

  @Test
  void reclaimsWhatRetentionHasLeft() {
    fillCandidate(0, 9);
    TopicPartition first = new TopicPartition(rig.candidate.name(), 0);
    KAFKA.commit(group, Map.of(first, 1L));
    deleteBefore(first, 2);

    SteppedRouter reclaim = reclaim(rig.broker());
    SteppedRouter.until("all is reclaimed", () -> reclaim.committed == 7, reclaim);

    Waits.forThat("the commit shows")
        .untilAsserted(
            () ->
                assertThat(KafkaTestRoute.numbers(rig.legacy))
                    .containsExactlyInAnyOrder(1, 2, 4, 5, 6, 7, 8));
  }

  @Test
  void aHoldCommitsWhatIsSettledAndTheSideDrainsWhenItsGroupHasPassedIt() {
    rig.client.put("max.poll.interval.ms", "3000");
    rig.client.put("heartbeat.interval.ms", "100");
    KAFKA.send(Map.of(), List.of(numbered(rig.name, 0), numbered(rig.name, 4)));
    BooleanSupplier drained = rig.broker().drained(rig.legacy);
    assertThat(drained.getAsBoolean()).isTrue();
    SteppedRouter pump = rig.pump();
    Batch sent = pump.fetch();
    Batch kept = pump.fetch();
    int partition = Integer.parseInt(sent.messages().get(0).property("partition"));
    sent.send(pump.sendsFor(sent)).join();
    CompletableFuture<Boolean> outcome = sent.settle();
    pump.source.hold();

    assertThat(outcome).isCompletedWithValue(true);
    assertThat(drained.getAsBoolean()).isFalse();
    // A consumer commits the offset after its last record, which is short of the end by a marker.
    KAFKA.commit(rig.legacy.group(), Map.of(new TopicPartition(rig.legacy.name(), partition), 1L));
    long began = System.nanoTime();
    Waits.forThat("it has drained, and the hold has outlasted the poll interval")
        .until(
            () -> {
              pump.source.hold();
              return System.nanoTime() - began > 3_500_000_000L && drained.getAsBoolean();
            });

    assertThat(kept.send(pump.sendsFor(kept)).join()).containsOnly(SendResult.CONFIRMED);
    assertThat(drained.getAsBoolean()).as("with a transaction open").isFalse();
  }

  @Test
  void restoresOnlyTheOffsetsThatHaveGone() {
    fillCandidate(0, 15);
    Broker broker = rig.broker();
    List<TopicPartition> partitions = KAFKA.topics.partitions(rig.candidate.name());
    KAFKA.commit(group, Map.of(partitions.get(0), 1L, partitions.get(1), 2L));
    String saved = broker.keepPosition(rig.candidate, null).orElseThrow().text();

    KafkaTopics.get(KAFKA.topics.admin.deleteConsumerGroups(List.of(group)).all());
    KAFKA.commit(group, Map.of(partitions.get(1), 4L));
    String restored = broker.keepPosition(rig.candidate, saved).orElseThrow().text();
    assertThat(offsets()).isEqualTo(Map.of(0, 1L, 1, 4L));

    KafkaTopics.get(KAFKA.topics.admin.deleteConsumerGroups(List.of(group)).all());
    deleteBefore(partitions.get(0), 3);
    rig.broker().keepPosition(rig.candidate, restored);
    assertThat(offsets()).isEqualTo(Map.of(0, 3L, 1, 4L));

    KAFKA.topics.delete(rig.candidate.name());
    KafkaTopics.get(KAFKA.topics.admin.deleteConsumerGroups(List.of(group)).all());
    KAFKA.create(rig.candidate.name());
    broker.keepPosition(rig.candidate, restored);
    assertThat(offsets()).isEmpty();
  }

  @Test
  void recordsWithoutAnOffsetWaitOnlyIfTheyAreKnownToBeUnread() {
    Broker broker = rig.broker();
    String whileEmpty = broker.keepPosition(rig.candidate, null).orElseThrow().text();
    fillCandidate(0, 2);
    ConsumerPosition unknown = broker.keepPosition(rig.candidate, null).orElseThrow();

    assertThat(broker.keepPosition(rig.candidate, whileEmpty).orElseThrow().doubt()).isNull();
    assertThat(unknown.doubt()).contains("no offset in partitions [0, 1]");
    assertThat(broker.keepPosition(rig.candidate, unknown.text()).orElseThrow()).isEqualTo(unknown);
    assertThat(offsets()).isEmpty();
  }

  private Map<Integer, Long> offsets() {
    Map<Integer, Long> offsets = new HashMap<>();
    KafkaTopics.get(
            KAFKA.topics.admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
        .forEach((partition, at) -> offsets.put(partition.partition(), at.offset()));
    return offsets;
  }

  private static void deleteBefore(TopicPartition partition, long offset) {
    Map<TopicPartition, RecordsToDelete> old =
        Map.of(partition, RecordsToDelete.beforeOffset(offset));
    KafkaTopics.get(KAFKA.topics.admin.deleteRecords(old).all());
  }

  private SteppedRouter reclaim(Broker broker) {
    return rig.closing(new SteppedRouter(broker.backlog(rig.candidate), message -> rig.legacy));
  }

  private Consumer<byte[], byte[]> candidate(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.put("group.id", group);
    if (!all.containsKey("group.protocol")) {
      all.put("heartbeat.interval.ms", "100");
    }
    Consumer<byte[], byte[]> consumer = rig.closing(KAFKA.topics.consumer(all));
    consumer.subscribe(List.of(rig.candidate.name()));
    return consumer;
  }

  private void fillCandidate(int from, int to) {
    KAFKA.send(
        Map.of(), range(from, to).stream().map(n -> numbered(rig.candidate.name(), n)).toList());
  }

  private static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }
}
