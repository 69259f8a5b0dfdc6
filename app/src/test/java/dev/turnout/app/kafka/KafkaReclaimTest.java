package dev.turnout.app.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.store.Store;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class KafkaReclaimTest {
  private final KafkaFixture kafka = KafkaFixture.shared();
  @AutoClose private final TestRoute route = new TestRoute(kafka);

  @Test
  void aGroupWithoutOffsetsNeverSendsFinishedWorkToLegacy() throws IOException {
    kafka.publish(route.candidate, List.of(TestMessage.numbered(1)));
    InProcess.turnout(route.configure(0, 0).folder(), "rollback", "orders").assertExit(0);
    route.turnout.launch();
    Waits.forThat("the reclaim has looked")
        .until(() -> problem().contains("has no offset") || reclaimed() > 0);
    assertThat(reclaimed()).isZero();

    kafka.topics.partitions(route.candidate).forEach(this::start);
    try (Store store = store()) {
      Waits.forThat("the position after the reclaimed record is saved")
          .until(
              () ->
                  store
                      .notes()
                      .get("orders", "candidate position")
                      .orElse("")
                      .matches(".+,1(,0)*"));
    }
    KafkaTopics.get(kafka.topics.admin.deleteConsumerGroups(List.of(group())).all());

    Waits.forThat("the group has offsets again").until(() -> !offsets().isEmpty());
    assertThat(kafka.topics.read(route.legacy)).hasSize(1);
  }

  @Test
  void aCandidateThatNeverCommittedHasAllThatItWasFedReclaimed() {
    route.configure(100, 0, "ordered: false");
    List<TestMessage> samples = route.publish(20);
    route.turnout.start();
    Waits.forThat("all are routed").until(() -> kafka.topics.read(route.candidate).size() == 20);

    route.configure(0, 0, "ordered: false");

    route.awaitIn(samples, route.legacy);
  }

  private Store store() throws IOException {
    Path file = route.turnout.file();
    return new Store(
        ConfigFile.load(file, Files.readAllBytes(file), Map.of(), ConfigFile.installedBrokers())
            .store());
  }

  private void start(TopicPartition partition) {
    if (offsets().get(partition) == null) {
      kafka.commit(group(), Map.of(partition, 0L));
    }
  }

  private String group() {
    return route.candidate;
  }

  private Map<TopicPartition, OffsetAndMetadata> offsets() {
    return KafkaTopics.get(
        kafka.topics.admin.listConsumerGroupOffsets(group()).partitionsToOffsetAndMetadata());
  }

  private String problem() {
    return route.status().at("/reclaim/problem").asText();
  }

  private long reclaimed() {
    return route.status().at("/reclaim/moved").asLong();
  }
}
