package dev.turnout.brokers.kafka.inspection;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.brokers.kafka.KafkaTestRoute.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.kafka.KafkaSettings;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class KafkaProbeTest {
  private final KafkaTestRoute rig = KafkaTestRoute.create();
  private final Broker broker = rig.broker();

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void countsNeitherMarkersNorAbortedRecords() {
    long hourAgo = System.currentTimeMillis() - 3_600_000;
    String topic = rig.legacy.name();
    transact(topic, false, 5, hourAgo - 3_600_000);
    transact(topic, true, 3, hourAgo);
    transact(topic, true, 4, hourAgo + 1_800_000);
    transact(topic, false, 2, hourAgo);

    QueueState all = broker.probe(rig.legacy);
    assertThat(all.ready()).isEqualTo(7);
    assertThat(all.age()).isBetween(Duration.ofMinutes(60), Duration.ofMinutes(65));
    assertThat(all.consumers()).isZero();

    // Consumers commit the offset after their last record, which is a marker's.
    List<ConsumerRecord<byte[], byte[]>> records = KAFKA.topics.read(topic);
    TopicPartition partition = new TopicPartition(topic, 0);
    KAFKA.commit(rig.legacy.group(), Map.of(partition, records.get(2).offset() + 1));
    QueueState rest = broker.probe(rig.legacy);
    assertThat(rest.ready()).isEqualTo(4);
    assertThat(rest.age()).isBetween(Duration.ofMinutes(30), Duration.ofMinutes(35));

    KAFKA.commit(rig.legacy.group(), Map.of(partition, records.get(6).offset() + 1));
    assertThat(rig.broker().probe(rig.legacy))
        .isEqualTo(new QueueState(0L, 0L, null, 0, Duration.ZERO));

    KAFKA.commit(rig.legacy.group(), Map.of(partition, 0L));
    assertThat(broker.probe(rig.legacy).ready()).isEqualTo(7);
  }

  @Test
  void timeSpentInTheSourceIsNotTheSidesAge() {
    broker.probe(rig.legacy);
    transact(rig.legacy.name(), true, 1, System.currentTimeMillis() - 3_600_000);

    assertThat(broker.probe(rig.legacy).age()).isPositive().isLessThan(Duration.ofMinutes(5));
  }

  @Test
  void estimatesALongBacklogFromItsFront() {
    KAFKA.send(Map.of(), Collections.nCopies(60_000, new ProducerRecord<>(rig.name, bytes("{}"))));

    assertThat(broker.probe(rig.source()).ready()).isEqualTo(60_000);
  }

  @Test
  void aMissingTopicOrGroupIsNeverAnEmptyQueue() {
    assertThatThrownBy(() -> broker.probe(rig.dlq)).hasMessageContaining("does not exist");
    assertThat(KAFKA.topics.exists(rig.dlq.name())).isFalse();

    QueueRef groupless = QueueRef.named(rig.legacy.name());
    Topology topology =
        new Topology("orders", Format.JSON, rig.source(), groupless, null, null, Map.of(), false);
    Broker other =
        rig.closing(
            new KafkaSettings(
                    List.of(KAFKA.address()), topology, rig.delivery, Duration.ZERO, "t", Map.of())
                .open());
    assertThat(other.probe(groupless).ready()).isNull();
  }

  @Test
  void countsCommittedDeadLettersOnceAcrossProcesses() {
    broker.create(rig.dlq);
    long now = System.currentTimeMillis();
    transact(rig.dlq.name(), true, 2, now);
    DeadLetterCounter.Arrivals start = broker.deadLetterCounter(rig.dlq).since(null);
    transact(rig.dlq.name(), false, 4, now);
    transact(rig.dlq.name(), true, 3, now);
    DeadLetterCounter.Arrivals next = rig.broker().deadLetterCounter(rig.dlq).since(start.cursor());

    assertThat(start.count()).isZero();
    assertThat(next.count()).isEqualTo(3);
    assertThat(next.messages()).hasSize(3);
    assertThat(next.doubt()).isNull();
    assertThat(broker.deadLetterCounter(rig.dlq).since(next.cursor()).count()).isZero();

    KAFKA.topics.delete(rig.dlq.name());
    broker.create(rig.dlq);
    transact(rig.dlq.name(), true, 1, now);
    DeadLetterCounter.Arrivals replaced = broker.deadLetterCounter(rig.dlq).since(next.cursor());
    assertThat(replaced.count()).isEqualTo(1);
    assertThat(replaced.doubt()).isEqualTo("the topic was replaced");
  }

  private void transact(String topic, boolean commit, int count, long timestamp) {
    TopicPartition partition = new TopicPartition(topic, 0);
    long end = KAFKA.topics.ends(topic).get(partition);
    try (Producer<byte[], byte[]> producer =
        KAFKA.topics.producer(Map.of("transactional.id", rig.name, "retry.backoff.ms", 10))) {
      producer.initTransactions();
      producer.beginTransaction();
      for (int i = 0; i < count; i++) {
        producer.send(new ProducerRecord<>(topic, 0, timestamp, null, bytes("{}")));
      }
      producer.flush();
      if (commit) {
        producer.commitTransaction();
      } else {
        producer.abortTransaction();
      }
    }
    Waits.forThat("the marker is written")
        .until(() -> KAFKA.topics.ends(topic).get(partition) > end);
  }
}
