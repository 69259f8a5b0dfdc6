package dev.turnout.brokers.kafka;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.brokers.kafka.KafkaTestRoute.bytes;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class KafkaFailuresTest {
  private final KafkaTestRoute rig = KafkaTestRoute.create();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @ParameterizedTest
  @EnumSource(DeliveryMode.class)
  void givesUpOnlyOnTheRecordsThatTheBrokerRejects(DeliveryMode delivery) {
    rig.delivery = delivery;
    KAFKA.topics.delete(rig.legacy.name());
    KAFKA.topics.create(
        rig.legacy.name(),
        3,
        Map.of(
            "max.message.bytes", "20000",
            "cleanup.policy", "compact",
            "message.timestamp.before.max.ms", "3600000"));
    byte[] noise = new byte[30_000];
    new Random(1).nextBytes(noise);
    rig.publish(100);
    KAFKA.send(
        Map.of(),
        List.of(
            new ProducerRecord<>(rig.name, 0, bytes("large"), noise),
            new ProducerRecord<>(rig.name, 1, null, bytes("keyless")),
            new ProducerRecord<>(rig.name, 2, 1000L, bytes("ancient"), bytes("{}"))));
    rig.publish(100);
    SteppedRouter pump = rig.pump();
    rig.drain(pump);

    assertThat(pump.parked)
        .extracting(message -> message.property("kafka_key"))
        .containsExactlyInAnyOrder("large", null, "ancient");
    if (delivery == DeliveryMode.EXACTLY_ONCE) {
      rig.assertRoutedOnceFrom(0);
    } else {
      assertThat(Set.copyOf(KafkaTestRoute.numbers(rig.legacy, rig.candidate))).hasSize(200);
    }
  }

  @Test
  void holdsForADeletedTopicWithoutCreatingItOrKeepingATransactionOpen() {
    SteppedRouter pump = rig.pump();
    List<TestMessage> before = rig.publish(20);
    rig.drain(pump);
    KAFKA.topics.delete(rig.candidate.name());
    rig.publish(200);
    SteppedRouter.until("a send is refused", () -> !pump.refusals.isEmpty(), pump);
    SteppedRouter.until("no transaction is open", () -> openTransactions() == 0, pump);

    assertThat(pump.refusals).containsOnly("topic " + rig.candidate.name() + " does not exist");
    assertThat(KAFKA.topics.exists(rig.candidate.name())).isFalse();

    KAFKA.create(rig.candidate.name());
    rig.drain(pump);
    assertThat(KafkaTestRoute.numbers(rig.legacy)).hasSize(110).doesNotHaveDuplicates();
    assertThat(KafkaTestRoute.numbers(rig.candidate))
        .hasSize(100)
        .doesNotHaveDuplicates()
        .allMatch(number -> number >= before.size());
  }

  @Test
  void aSinkRefusesAMissingTopic() {
    Sink sink = rig.closing(rig.broker().sink(rig.dlq));

    assertThat(sink.send(List.of(PlainMessage.of("{}"))).join())
        .singleElement()
        .isInstanceOf(SendResult.Refused.class);
    assertThat(KAFKA.topics.exists(rig.dlq.name())).isFalse();
  }

  @Test
  void followsAnAddedPartitionOnceTheDestinationsHaveItToo() {
    rig.start = "latest";
    rig.client.put("metadata.max.age.ms", "200");
    SteppedRouter pump = rig.pump();
    rig.publish(10);
    rig.drain(pump);
    KAFKA.topics.grow(rig.name, 4);
    KAFKA.send(Map.of(), List.of(new ProducerRecord<>(rig.name, 3, null, bytes("early"))));
    SteppedRouter.until("a send is refused", () -> !pump.refusals.isEmpty(), pump);
    assertThat(pump.refusals.get(0)).contains("has no partition 3");

    KAFKA.topics.grow(rig.legacy.name(), 4);
    rig.drain(pump);
    assertThat(KAFKA.topics.read(rig.legacy.name()))
        .filteredOn(record -> record.partition() == 3)
        .extracting(record -> new String(record.value(), UTF_8))
        .containsExactly("early");
  }

  @Test
  void closingUndoesWhatWasNotSettled() {
    rig.publish(30);
    SteppedRouter first = rig.pump();
    Batch batch = first.fetch();
    assertThat(batch.send(first.sendsFor(batch)).join()).containsOnly(SendResult.CONFIRMED);
    first.close();

    assertThat(batch.settle()).isCompletedWithValue(false);
    assertThat(openTransactions()).isZero();
    assertThat(KafkaTestRoute.numbers(rig.legacy, rig.candidate)).isEmpty();
    rig.drain(rig.pump());
    rig.assertRoutedOnceFrom(0);
  }

  @Test
  void aDepartedRouterCannotCommitOnceItsSuccessorHasBegun() {
    KAFKA.send(
        Map.of(),
        List.of(KafkaTestRoute.numbered(rig.name, 0), KafkaTestRoute.numbered(rig.name, 6)));
    KAFKA.commit(rig.name, Map.of(new TopicPartition(rig.name, 0), 0L));
    Producer<byte[], byte[]> departed = rig.departedBeforeCommit();
    SteppedRouter successor = rig.pump();
    Waits.forThat("it is aborted well before it would time out")
        .atMost(Duration.ofSeconds(30))
        .until(
            () -> {
              successor.step();
              return KAFKA.isDrained(rig.name);
            });

    assertThatThrownBy(departed::commitTransaction).isInstanceOf(KafkaException.class);
    departed.close(Duration.ZERO);
    assertThat(KafkaTestRoute.numbers(rig.legacy)).containsExactly(0, 6);
  }

  @Test
  void aBatchFetchedWhileATransactionEndsBelongsToTheNext() {
    KAFKA.send(
        Map.of(), List.of(new ProducerRecord<>(rig.name, bytes(TestMessage.numbered(2).body()))));
    SteppedRouter pump = rig.pump();
    Batch first = pump.fetch();
    first.send(pump.sendsFor(first)).join();
    // Longer than the commit interval, so the transaction is due.
    for (int i = 0; i < 3; i++) {
      assertThat(pump.source.fetch(Duration.ofMillis(50))).isNull();
    }
    KAFKA.send(
        Map.of(), List.of(new ProducerRecord<>(rig.name, bytes(TestMessage.numbered(4).body()))));
    Batch second = pump.fetch();
    CompletableFuture<List<SendResult>> later = second.send(pump.sendsFor(second));
    CompletableFuture<Boolean> outcome = first.settle();
    pump.source.fetch(Duration.ZERO);

    assertThat(outcome).isCompletedWithValue(true);
    assertThat(later.join()).containsOnly(SendResult.CONFIRMED);
    pump.close();
    assertThat(KAFKA.topics.committed(rig.name)).isOne();
    rig.drain(rig.pump());
    Waits.forThat("both are visible")
        .untilAsserted(
            () -> assertThat(KafkaTestRoute.numbers(rig.legacy)).containsExactlyInAnyOrder(2, 4));
  }

  @Test
  void atLeastOnceShowsRecordsAsSoonAsTheyAreConfirmed() {
    rig.delivery = DeliveryMode.AT_LEAST_ONCE;
    rig.publish(30);
    SteppedRouter pump = rig.pump();
    Batch batch = pump.fetch();
    batch.send(pump.sendsFor(batch)).join();

    assertThat(batch.stagesSends()).isFalse();
    assertThat(KafkaTestRoute.numbers(rig.legacy, rig.candidate)).hasSameSizeAs(batch.messages());
    assertThat(KAFKA.topics.committed(rig.name)).isZero();
    assertThat(batch.settle()).isCompletedWithValue(true);
    rig.drain(pump);
    rig.assertRoutedOnceFrom(0);
  }

  @Test
  void takesABoundedNumberOfBytesHoweverWellTheyWereCompressed() {
    KAFKA.send(
        Map.of("compression.type", "zstd"),
        Collections.nCopies(200, new ProducerRecord<>(rig.name, new byte[500_000])));
    SteppedRouter pump = rig.pump();
    List<Batch> held = new ArrayList<>();
    while (held.stream().mapToInt(batch -> batch.messages().size()).sum() < 30) {
      held.add(pump.fetch());
    }
    for (int i = 0; i < 50; i++) {
      Optional.ofNullable(pump.source.fetch(Duration.ofMillis(10))).ifPresent(held::add);
    }
    List<Message> seen = new ArrayList<>();
    held.forEach(batch -> seen.addAll(batch.messages()));
    assertThat(seen).hasSizeLessThan(70);

    held.forEach(Batch::settle);
    while (seen.size() < 200) {
      Batch next = pump.fetch();
      seen.addAll(next.messages());
      next.settle();
    }
    assertThat(seen)
        .extracting(message -> message.property("partition") + "@" + message.property("offset"))
        .hasSize(200)
        .doesNotHaveDuplicates();
  }

  private long openTransactions() {
    return KafkaTopics.get(KAFKA.topics.admin.listTransactions().all()).stream()
        .filter(each -> each.transactionalId().contains(rig.name))
        .filter(each -> each.state() == TransactionState.ONGOING)
        .count();
  }
}
