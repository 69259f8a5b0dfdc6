package dev.turnout.brokers.kafka;

import static dev.turnout.brokers.kafka.Rig.KAFKA;
import static dev.turnout.testkit.kafka.KafkaTopics.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Batch;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.Finding;
import dev.turnout.brokers.SendResult;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaServer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.acl.AccessControlEntry;
import org.apache.kafka.common.acl.AclBinding;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.acl.AclPermissionType;
import org.apache.kafka.common.resource.PatternType;
import org.apache.kafka.common.resource.Resource;
import org.apache.kafka.common.resource.ResourcePattern;
import org.apache.kafka.common.resource.ResourceType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Kafka writes no marker to a partition that has no leader when its transaction ends. A second
 * broker holds such a partition here, and is away for the end.
 */
class HangingTransactionsTest {
  private static final TopicPartition OFFSETS = new TopicPartition(Transactions.OFFSETS_TOPIC, 0);

  private static final AclBinding ONLY_BROKERS = onCluster("ANONYMOUS", AclOperation.ALL);
  private static final AclBinding ALTER = onCluster(KafkaFixture.USER, AclOperation.ALTER);

  // Made first, so that their topics begin on the first broker.
  private static final Rig COMMITTED = Rig.create();
  private static final Rig ABORTED = Rig.create();
  private static final Rig KILLED = Rig.create();
  private static KafkaServer second;

  @BeforeAll
  static void addBroker() {
    // Makes the cluster's own topics, on the first broker too.
    KILLED.broker().check();
    get(KAFKA.topics.admin.createAcls(List.of(ONLY_BROKERS)).all());
    second = KAFKA.addBroker();
    Waits.forThat("the broker has joined")
        .until(() -> get(KAFKA.topics.admin.describeCluster().nodes()).size() == 2);
  }

  @AfterAll
  static void removeBroker() throws Exception {
    for (Rig rig : List.of(COMMITTED, ABORTED, KILLED)) {
      rig.close();
      KAFKA.topics.delete(rig.legacy.name());
    }
    get(KAFKA.topics.admin.deleteAcls(List.of(ONLY_BROKERS.toFilter(), ALTER.toFilter())).all());
    second.close();
    get(KAFKA.topics.admin.unregisterBroker(2).all());
  }

  @Test
  void aMissedCommitSurvivesTheNextAbortAndAMissedAbortTheNextCommit() {
    ABORTED.logIn();
    Route committed = new Route(COMMITTED);
    Route aborted = new Route(ABORTED);
    KAFKA.topics.move(committed.legacy, 2);
    KAFKA.topics.move(aborted.legacy, 2);
    KafkaBatch first = committed.write(0, 3);
    KafkaBatch undone = aborted.write(0, 3);
    withoutLeader(
        committed.legacy,
        () -> {
          assertThat(committed.await(first.settle())).isTrue();
          assertThat(aborted.await(undone.outcome)).isFalse();
        });
    assertThat(committed.await(committed.write(6).outcome)).isFalse();
    COMMITTED.drain(committed.pump);
    ABORTED.drain(aborted.pump);

    assertThat(hangs(COMMITTED.broker()))
        .singleElement()
        .asString()
        .contains("offset 0 of partition 0 of topic " + COMMITTED.legacy.name(), "running router");
    assertThat(Rig.numbers(COMMITTED.legacy)).isEmpty();
    assertThat(hangs(committed.broker)).isEmpty();
    committed.awaitSides(List.of(0, 6), List.of(3));

    assertThat(hangs(aborted.broker)).singleElement().asString().contains("allow Alter");
    get(KAFKA.topics.admin.createAcls(List.of(ALTER)).all());
    Waits.forThat("it is ended").until(() -> hangs(aborted.broker).isEmpty());
    aborted.awaitSides(List.of(0), List.of(3));
  }

  @Test
  void aSuccessorCommitsTheOffsetsThatMissedTheirMarker() {
    KAFKA.send(Map.of(), List.of(Rig.numbered(KILLED.name, 0), Rig.numbered(KILLED.name, 6)));
    KAFKA.commit(KILLED.name, Map.of(new TopicPartition(KILLED.name, 0), 0L));
    KAFKA.topics.move(OFFSETS, 2);
    try (Producer<byte[], byte[]> killed = KILLED.departedBeforeCommit()) {
      withoutLeader(OFFSETS, killed::commitTransaction);
    } finally {
      KAFKA.topics.move(OFFSETS, 1);
    }
    Route successor = new Route(KILLED);

    assertThat(hangs(KILLED.broker())).singleElement().asString().contains(OFFSETS.topic());
    assertThat(hangs(successor.broker)).isEmpty();
    KILLED.drain(successor.pump);
    successor.awaitSides(List.of(0, 6), List.of());
  }

  private static void withoutLeader(TopicPartition partition, Runnable ending) {
    second.restart(
        () -> {
          Waits.forThat("it has no leader").until(() -> KAFKA.topics.leader(partition) < 0);
          ending.run();
          Waits.forThat("the coordinator is done").until(KAFKA::endsAreComplete);
        });
    Waits.forThat("its leader is back and answers")
        .ignoreExceptions()
        .until(() -> KAFKA.topics.leader(partition) == 2 && KAFKA.endsAreComplete());
  }

  private static List<String> hangs(Broker broker) {
    return broker.check().stream().map(Finding::text).filter(it -> it.contains("hang")).toList();
  }

  private static AclBinding onCluster(String user, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.LITERAL),
        new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
  }

  private record Route(Rig rig, Broker broker, Pump pump, TopicPartition legacy) {
    Route(Rig rig) {
      this(rig, rig.broker());
    }

    private Route(Rig rig, Broker broker) {
      this(rig, broker, rig.pump(broker), new TopicPartition(rig.legacy.name(), 0));
    }

    /** Leaves the records acknowledged, in an open transaction. */
    KafkaBatch write(Integer... numbers) {
      KAFKA.send(
          Map.of("linger.ms", 50), Stream.of(numbers).map(n -> Rig.numbered(rig.name, n)).toList());
      Batch batch = pump.fetch();
      assertThat(batch.send(pump.sendsFor(batch)).join()).containsOnly(SendResult.CONFIRMED);
      return (KafkaBatch) batch;
    }

    /** A hold commits what is settled, and after a second aborts what is not. */
    boolean await(CompletableFuture<Boolean> outcome) {
      Waits.forThat("the transaction ends")
          .until(
              () -> {
                pump.source.hold();
                return outcome.isDone();
              });
      return outcome.join();
    }

    void awaitSides(List<Integer> inLegacy, List<Integer> inCandidate) {
      Waits.forThat("each record is there once")
          .untilAsserted(() -> assertThat(Rig.numbers(rig.legacy)).isEqualTo(inLegacy));
      assertThat(Rig.numbers(rig.candidate)).isEqualTo(inCandidate);
    }
  }
}
