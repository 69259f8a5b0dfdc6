package dev.turnout.app.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KafkaFinishTest {
  private final KafkaFixture kafka = KafkaFixture.shared();
  @AutoClose private final TestRoute route = new TestRoute(kafka);

  @Test
  void abandonWaitsForRecordsThatAnOpenTransactionHides() {
    List<String> sides = List.of(route.legacy, route.candidate);
    for (String side : sides) {
      for (TopicPartition partition : kafka.topics.partitions(side)) {
        kafka.commit(side, Map.of(partition, 0L));
      }
    }
    // Finishing needs a store on which a router has run.
    route.configure(0, 0).start();
    Waits.forThat("empty topics are ready").until(() -> abandon().exit() == 0);
    assertThat(route.turnout.router().stop()).isZero();

    try (Producer<byte[], byte[]> open =
        kafka.topics.producer(
            Map.of(
                "transactional.id", "open-" + route.source, "transaction.timeout.ms", 600_000))) {
      open.initTransactions();
      open.beginTransaction();
      sides.forEach(side -> KafkaTopics.get(open.send(record(side, 0))));
      kafka.send(Map.of(), sides.stream().map(side -> record(side, 1)).toList());
      assertThat(sides).allSatisfy(side -> assertThat(kafka.take(side)).isEmpty());

      assertThat(unmetConditions()).containsExactly("legacy_queue", "candidate_queue");

      open.abortTransaction();
    }
    assertThat(unmetConditions()).containsExactly("legacy_queue", "candidate_queue");

    for (String side : sides) {
      assertThat(
              Waits.forThat("the hidden record can be read")
                  .until(() -> kafka.take(side), bodies -> !bodies.isEmpty()))
          .containsExactly(TestMessage.numbered(1).body());
    }
    assertThat(abandon().assertExit(0).json().path("ready").asBoolean()).isTrue();
  }

  private static ProducerRecord<byte[], byte[]> record(String topic, int number) {
    TestMessage message = TestMessage.numbered(number);
    return new ProducerRecord<>(
        topic, 0, message.key().getBytes(UTF_8), message.body().getBytes(UTF_8));
  }

  private Command abandon() {
    return InProcess.turnout(route.turnout.folder(), "finish", "orders", "--abandon", "--json");
  }

  private List<String> unmetConditions() {
    List<String> names = new ArrayList<>();
    for (JsonNode condition : abandon().assertExit(4).json().path("conditions")) {
      if (!condition.path("met").asBoolean()) {
        names.add(condition.path("name").asText());
      }
    }
    return names;
  }
}
