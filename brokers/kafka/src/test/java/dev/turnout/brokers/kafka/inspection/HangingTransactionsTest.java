package dev.turnout.brokers.kafka.inspection;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.testkit.kafka.KafkaTopics.get;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import dev.turnout.brokers.kafka.SteppedRouter;
import dev.turnout.brokers.kafka.client.TransactionAdmin;
import dev.turnout.brokers.kafka.routing.KafkaBatch;
import dev.turnout.brokers.kafka.routing.UnconfirmedCommit;
import dev.turnout.brokers.kafka.routing.WrittenRange;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaServer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.NewTopic;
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
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * Kafka writes no marker to a partition that has no leader when its transaction ends. A second
 * broker holds such partitions here, and is away once, for the end of three transactions.
 */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class HangingTransactionsTest {
  private static final TopicPartition OFFSETS =
      new TopicPartition(TransactionAdmin.OFFSETS_TOPIC, 1);

  private static final AclBinding ONLY_BROKERS = onCluster("ANONYMOUS", AclOperation.ALL);
  private static final AclBinding ALTER = onCluster(KafkaFixture.USER, AclOperation.ALTER);

  // Made first, so that their topics begin on the first broker.
  private static final KafkaTestRoute COMMITTED = withOffsetsIn(0);
  private static final KafkaTestRoute ABORTED = withOffsetsIn(0);
  private static final KafkaTestRoute KILLED = withOffsetsIn(OFFSETS.partition());
  private static KafkaServer second;
  private static Route committed;
  private static Route aborted;

  @BeforeAll
  static void leaveThreeHanging() {
    // Makes the cluster's own topics, on the first broker too.
    KILLED.broker().check();
    get(KAFKA.topics.admin.createAcls(List.of(ONLY_BROKERS)).all());
    second = KAFKA.addBroker();
    awaitBrokers(2);

    ABORTED.logIn();
    committed = new Route(COMMITTED);
    aborted = new Route(ABORTED);
    KAFKA.send(
        Map.of(),
        List.of(KafkaTestRoute.numbered(KILLED.name, 0), KafkaTestRoute.numbered(KILLED.name, 6)));
    KAFKA.commit(KILLED.name, Map.of(new TopicPartition(KILLED.name, 0), 0L));
    List<TopicPartition> away = List.of(committed.legacy, aborted.legacy, OFFSETS);
    away.forEach(partition -> KAFKA.topics.move(partition, 2));
    try (Producer<byte[], byte[]> killed = KILLED.departedBeforeCommit()) {
      KafkaBatch first = committed.write(0, 3);
      KafkaBatch undone = aborted.write(0, 3);
      assertThat(first.written()).containsEntry(COMMITTED.legacy.name(), new WrittenRange(0, 0));
      withoutLeaders(
          away,
          () -> {
            killed.commitTransaction();
            assertThat(committed.await(first.settle())).isTrue();
            assertThat(aborted.await(undone.outcome)).isFalse();
          });
    } finally {
      KAFKA.topics.move(OFFSETS, 1);
    }
  }

  @AfterAll
  static void removeBroker() throws Exception {
    for (KafkaTestRoute rig : List.of(COMMITTED, ABORTED, KILLED)) {
      rig.close();
      KAFKA.topics.delete(rig.legacy.name());
    }
    get(KAFKA.topics.admin.deleteAcls(List.of(ONLY_BROKERS.toFilter(), ALTER.toFilter())).all());
    second.close();
    get(KAFKA.topics.admin.unregisterBroker(2).all());
    awaitBrokers(1);
  }

  @Test
  void aMissedCommitSurvivesTheNextAbortAndAMissedAbortTheNextCommit() {
    assertThat(committed.await(committed.write(6).outcome)).isFalse();
    COMMITTED.drain(committed.pump);
    ABORTED.drain(aborted.pump);

    String where = "offset 0 of partition 0 of topic " + COMMITTED.legacy.name();
    awaitHang(COMMITTED.broker(), where, "running router");
    COMMITTED.logIn();
    Broker limited = COMMITTED.broker();
    denying(
        ResourceType.TOPIC,
        COMMITTED.legacy.name(),
        AclOperation.READ,
        () -> whileBusy(() -> awaitHang(limited, where, "allow Read on the topic")));
    // A hidden id gets the same answers as an expired one.
    denying(
        ResourceType.TRANSACTIONAL_ID,
        "turnout-" + COMMITTED.name,
        AclOperation.DESCRIBE,
        () -> awaitHang(limited, where, "has expired", "First save its records"));
    assertThat(KafkaTestRoute.numbers(COMMITTED.legacy)).isEmpty();
    awaitMended(committed.broker);
    committed.awaitSides(List.of(0, 6), List.of(3));

    awaitHang(aborted.broker, "allow Alter on the cluster (ClusterAction up to Kafka 3.7)");
    get(KAFKA.topics.admin.createAcls(List.of(ALTER)).all());
    awaitMended(aborted.broker);
    aborted.awaitSides(List.of(0), List.of(3));
  }

  @Test
  void aSuccessorCommitsTheOffsetsThatMissedTheirMarker() {
    Route successor = new Route(KILLED);

    awaitHang(KILLED.broker(), "partition 1 of topic " + OFFSETS.topic());
    awaitMended(successor.broker);
    KILLED.drain(successor.pump);
    successor.awaitSides(List.of(0, 6), List.of());
  }

  /** Last, because on a slow machine the cluster may give up the frozen broker. */
  @Test
  @Order(Integer.MAX_VALUE)
  void aMarkerThatOnlyTheLeaderHasConfirmsNothing() {
    TopicPartition partition = new TopicPartition(KILLED.name + "-replicated", 0);
    NewTopic topic = new NewTopic(partition.topic(), Map.of(0, List.of(1, 2)));
    get(KAFKA.topics.admin.createTopics(List.of(topic)).all());
    String id = partition.topic();
    TransactionAdmin transactions = KILLED.transactions();
    UnconfirmedCommit commit =
        new UnconfirmedCommit(Map.of(partition, new WrittenRange(0, 0)), id, Set.of());
    try (Producer<byte[], byte[]> producer = writing(id, partition)) {
      long producerId = transactions.producerId(id);
      second.freeze(
          () -> {
            producer.commitTransaction();
            Waits.forThat("the leader has the marker")
                .ignoreException(BrokerException.class)
                .until(
                    () -> transactions.openOn(Set.of(partition), Duration.ofMillis(300)).isEmpty());
            if (commit.awaitMarkers(transactions, id, producerId)) {
              // Right only if the follower has been dropped from the replicas in sync.
              assertThat(transactions.cluster().firstOpenOffsets(Set.of(partition))).isEmpty();
            }
          });
      Waits.forThat("it is confirmed")
          .until(() -> commit.awaitMarkers(transactions, id, producerId));
    } finally {
      KAFKA.topics.delete(partition.topic());
    }
  }

  @Test
  void anotherProducersOpenTransactionDoesNotHoldUpTheConfirmation() {
    TopicPartition partition = new TopicPartition(KILLED.name + "-shared", 0);
    KAFKA.topics.create(partition.topic(), 1, Map.of());
    String id = partition.topic();
    TransactionAdmin transactions = KILLED.transactions();
    UnconfirmedCommit commit =
        new UnconfirmedCommit(Map.of(partition, new WrittenRange(1, 1)), id, Set.of());
    try (Producer<byte[], byte[]> other = writing(id + "-other", partition);
        Producer<byte[], byte[]> producer = writing(id, partition)) {
      long producerId = transactions.producerId(id);
      producer.commitTransaction();
      Waits.forThat("it is confirmed")
          .until(() -> commit.awaitMarkers(transactions, id, producerId));
      assertThat(transactions.cluster().firstOpenOffsets(Set.of(partition))).isNotEmpty();
      other.abortTransaction();
    } finally {
      KAFKA.topics.delete(partition.topic());
    }
  }

  /** With one record in an open transaction. */
  private static Producer<byte[], byte[]> writing(String id, TopicPartition partition) {
    Producer<byte[], byte[]> producer = KAFKA.topics.producer(Map.of("transactional.id", id));
    producer.initTransactions();
    producer.beginTransaction();
    get(producer.send(KafkaTestRoute.numbered(partition.topic(), partition.partition())));
    return producer;
  }

  private static KafkaTestRoute withOffsetsIn(int partition) {
    return KafkaTestRoute.create(
        Stream.generate(KafkaTestRoute::new)
            .filter(rig -> Utils.abs(rig.name.hashCode()) % 2 == partition)
            .findFirst()
            .orElseThrow());
  }

  // The admin client trips over a broker that has just come or gone, so these waits ask again.
  private static void awaitBrokers(int count) {
    Waits.forThat(count + " brokers answer")
        .ignoreExceptions()
        .until(
            () ->
                get(KAFKA.topics.admin.describeCluster().nodes()).size() == count
                    && KAFKA.endsAreComplete());
  }

  private static void withoutLeaders(List<TopicPartition> partitions, Runnable ending) {
    second.restart(
        () -> {
          awaitLeader(partitions, -1);
          ending.run();
          awaitLeader(partitions, -1);
        });
    awaitLeader(partitions, 2);
  }

  private static void awaitLeader(List<TopicPartition> partitions, int broker) {
    Waits.forThat("the leader is " + broker + " and the coordinator is done")
        .ignoreExceptions()
        .until(
            () ->
                partitions.stream().allMatch(each -> KAFKA.topics.leader(each) == broker)
                    && KAFKA.endsAreComplete());
  }

  /** Keeps a live transaction open beside the hanging one, and on a healthy partition. */
  private static void whileBusy(Runnable inspection) {
    AtomicBoolean done = new AtomicBoolean();
    try (Producer<byte[], byte[]> producer =
        KAFKA.topics.producer(Map.of("transactional.id", "busy-" + COMMITTED.name))) {
      producer.initTransactions();
      CompletableFuture<Void> writing =
          CompletableFuture.runAsync(
              () -> {
                while (!done.get()) {
                  producer.beginTransaction();
                  get(producer.send(KafkaTestRoute.numbered(COMMITTED.legacy.name(), 0)));
                  get(producer.send(KafkaTestRoute.numbered(COMMITTED.legacy.name(), 1)));
                  producer.abortTransaction();
                }
              });
      try {
        inspection.run();
      } finally {
        done.set(true);
        get(writing);
      }
    }
  }

  private static void denying(
      ResourceType type, String prefix, AclOperation operation, Runnable meanwhile) {
    ResourcePattern pattern = new ResourcePattern(type, prefix, PatternType.PREFIXED);
    AclBinding others =
        new AclBinding(
            pattern,
            new AccessControlEntry("User:*", "*", AclOperation.ALL, AclPermissionType.ALLOW));
    AclBinding denial =
        new AclBinding(
            pattern,
            new AccessControlEntry(
                "User:" + KafkaFixture.USER, "*", operation, AclPermissionType.DENY));
    get(KAFKA.topics.admin.createAcls(List.of(others, denial)).all());
    meanwhile.run();
    get(KAFKA.topics.admin.deleteAcls(List.of(denial.toFilter())).all());
  }

  /** Each broker learns of a new leader or rule in its own time. */
  private static void awaitHang(Broker broker, String... parts) {
    List<String> named =
        Waits.forThat("the hang is named with " + List.of(parts))
            .ignoreExceptions()
            .until(
                () -> hangs(broker),
                found ->
                    found.stream().anyMatch(text -> Stream.of(parts).allMatch(text::contains)));
    assertThat(named).hasSize(1);
  }

  private static void awaitMended(Broker router) {
    Waits.forThat("it is ended").ignoreExceptions().until(() -> hangs(router).isEmpty());
  }

  private static List<String> hangs(Broker broker) {
    return broker.check().stream().map(Finding::text).filter(it -> it.contains("hang")).toList();
  }

  private static AclBinding onCluster(String user, AclOperation operation) {
    return new AclBinding(
        new ResourcePattern(ResourceType.CLUSTER, Resource.CLUSTER_NAME, PatternType.LITERAL),
        new AccessControlEntry("User:" + user, "*", operation, AclPermissionType.ALLOW));
  }

  private record Route(
      KafkaTestRoute rig, Broker broker, SteppedRouter pump, TopicPartition legacy) {
    Route(KafkaTestRoute rig) {
      this(rig, rig.broker());
    }

    private Route(KafkaTestRoute rig, Broker broker) {
      this(rig, broker, rig.pump(broker), new TopicPartition(rig.legacy.name(), 0));
    }

    /** Leaves the records acknowledged, in an open transaction. */
    KafkaBatch write(Integer... numbers) {
      KAFKA.send(
          Map.of("linger.ms", 50),
          Stream.of(numbers).map(n -> KafkaTestRoute.numbered(rig.name, n)).toList());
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
          .untilAsserted(
              () -> {
                // An inspection that did not yet see the partition's leader found nothing to end.
                broker.check();
                assertThat(KafkaTestRoute.numbers(rig.legacy)).isEqualTo(inLegacy);
                assertThat(KafkaTestRoute.numbers(rig.candidate)).isEqualTo(inCandidate);
              });
    }
  }
}
