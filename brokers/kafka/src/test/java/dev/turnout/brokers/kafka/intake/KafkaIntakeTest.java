package dev.turnout.brokers.kafka.intake;

import static dev.turnout.brokers.kafka.KafkaTestRoute.KAFKA;
import static dev.turnout.brokers.kafka.KafkaTestRoute.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.kafka.KafkaTestRoute;
import dev.turnout.brokers.kafka.SteppedRouter;
import dev.turnout.brokers.kafka.client.KafkaMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KafkaIntakeTest {
  private static final Duration MOMENT = Duration.ofMillis(20);

  private final KafkaTestRoute rig = KafkaTestRoute.create();
  private final Broker broker = rig.broker();

  @BeforeEach
  void createDeadLetterTopic() {
    KAFKA.topics.create(rig.dlq.name(), 1, Map.of());
  }

  @AfterEach
  void close() throws Exception {
    rig.close();
  }

  @Test
  void whatWasFinishedOutOfTurnIsNotCountedRepeatedOrReclaimed() {
    fill(90);
    Intake first = rig.intake("earliest");
    List<Claim> claims = take(first, 90);
    finish(first, claims, number -> number % 20 != 7);
    awaitDepth(5);
    assertThat(KAFKA.topics.committed(rig.candidate.group())).isEqualTo(7 / 3 + 27 / 3 + 47 / 3);
    first.close();

    Intake second = rig.intake(null);
    List<Claim> again = take(second, 5);
    assertThat(again).map(KafkaIntakeTest::number).containsExactlyInAnyOrder(7, 27, 47, 67, 87);
    assertThat(claims)
        .map(Claim::permanentId)
        .doesNotHaveDuplicates()
        .containsAll(again.stream().map(Claim::permanentId).toList());
    finish(second, again, number -> number == 27);
    second.close();

    rig.client.put("max.poll.records", "4");
    SteppedRouter reclaim =
        rig.closing(new SteppedRouter(rig.broker().backlog(rig.candidate), message -> rig.legacy));
    SteppedRouter.until("all is reclaimed", () -> broker.probe(rig.candidate).isEmpty(), reclaim);
    Waits.forThat("the commit shows")
        .untilAsserted(
            () ->
                assertThat(KafkaTestRoute.numbers(rig.legacy))
                    .containsExactlyInAnyOrder(7, 47, 67, 87));
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "consumer"})
  void aPartitionMovesOnlyOnceItsRunningJobsHaveEnded(String protocol) {
    rig.use(protocol);
    fill(9);
    Intake first = rig.intake("earliest");
    List<Claim> claims = take(first, 9);
    List<Claim> running = claims.stream().filter(claim -> number(claim) < 3).toList();
    assertThat(running).isNotEmpty().allMatch(Claim::start);

    Intake second = rig.intake(null);
    Waits.forThat("a partition is asked back")
        .until(() -> !second.take(9, MOMENT).isEmpty() || claims.stream().anyMatch(Claim::isLost));
    List<Claim> moving = claims.stream().filter(Claim::isLost).toList();
    assertThat(moving).isNotEmpty().noneMatch(Claim::start).doesNotContainAnyElementsOf(running);
    assertThat(second.take(9, Duration.ofSeconds(1))).isEmpty();
    finish(first, running, number -> true);

    assertThat(take(second, moving.size()))
        .map(Claim::permanentId)
        .containsExactlyInAnyOrderElementsOf(moving.stream().map(Claim::permanentId).toList());
  }

  /** An intake that closes during a job leaves what a killed worker does. */
  @Test
  void countsTheWorkersThatDiedDuringAJobAndNotThoseThatOnlyHeldIt() {
    fill(7);
    Intake first = rig.intake("earliest");
    List<Claim> claims = take(first, 7);
    finish(first, claims, number -> number != 0 && number != 6);
    claims.stream().filter(claim -> number(claim) == 6).forEach(Claim::beforeHandler);
    OffsetAndMetadata beforeTheHandler =
        KafkaTopics.get(
                KAFKA
                    .topics
                    .admin
                    .listConsumerGroupOffsets(rig.candidate.group())
                    .partitionsToOffsetAndMetadata())
            .get(new TopicPartition(rig.candidate.name(), 0));
    assertThat(CrashCounts.of(beforeTheHandler)).isEqualTo(Map.of(2L, 1));
    first.close();

    Intake second = rig.intake(null);
    List<Claim> again = take(second, 2);
    assertThat(again).map(KafkaIntakeTest::number).containsExactly(0, 6);
    assertThat(again).map(Claim::crashes).containsExactly(0, 1);
    again.forEach(Claim::beforeHandler);
    again.get(0).afterHandler();
    second.close();

    assertThat(take(rig.intake(null), 2)).map(Claim::crashes).containsExactly(0, 2);
  }

  @Test
  void aDeadLetterIsHeldUntilItsTopicTakesItAndComesBackAsItWas() {
    ProducerRecord<byte[], byte[]> record =
        new ProducerRecord<>(
            rig.candidate.name(), 2, System.currentTimeMillis() - 5000, bytes("k"), bytes("{"));
    record.headers().add("reply_to", bytes("answers")).add("empty", null);
    KAFKA.send(Map.of(), List.of(record));
    Intake intake = rig.intake("earliest");
    Claim claim = take(intake, 1).get(0);
    FailureMarks marks = new FailureMarks("not JSON", 3, Instant.now());
    List<Settlement> burial = List.of(new Settlement.Bury(claim, marks));

    KAFKA.topics.delete(rig.dlq.name());
    assertThat(intake.settle(burial)).isEqualTo(burial);
    awaitDepth(1);
    createDeadLetterTopic();
    Waits.forThat("it is buried").until(() -> intake.settle(burial).isEmpty());
    assertThat(intake.settle(burial)).isEmpty();
    awaitDepth(0);

    List<DeadLetter> letters = rig.closing(broker.openDeadLetters(rig.dlq)).next();
    assertThat(letters).singleElement().isEqualTo(marks.letter("0:0", letters.get(0).message()));
    assertThat(((KafkaMessage) letters.get(0).message()).to(rig.candidate.name()))
        .usingRecursiveComparison()
        .isEqualTo(record);
  }

  @Test
  void aLetterWithNoRoomForMarksIsStoredWithout() {
    KAFKA.topics.delete(rig.dlq.name());
    KAFKA.topics.create(rig.dlq.name(), 1, Map.of("max.message.bytes", "10150"));
    byte[] noise = new byte[10_000];
    new Random(1).nextBytes(noise);
    KAFKA.send(Map.of(), List.of(new ProducerRecord<>(rig.candidate.name(), noise)));
    Intake intake = rig.intake("earliest");
    FailureMarks marks = new FailureMarks("not JSON", 3, Instant.now());
    List<Settlement> burial = List.of(new Settlement.Bury(take(intake, 1).get(0), marks));

    Waits.forThat("it is buried").until(() -> intake.settle(burial).isEmpty());

    ConsumerRecord<byte[], byte[]> letter = KAFKA.topics.read(rig.dlq.name()).get(0);
    assertThat(letter.value()).isEqualTo(noise);
    assertThat(letter.headers()).isEmpty();
  }

  @Test
  void doesNotGuessWhereToStartOrBuryInACompactedTopic() {
    fill(1);
    assertThatThrownBy(() -> rig.intake(null)).hasMessageContaining("has no offsets");

    KAFKA.topics.delete(rig.dlq.name());
    KAFKA.topics.create(rig.dlq.name(), 1, Map.of("cleanup.policy", "compact"));
    assertThatThrownBy(() -> rig.intake("earliest"))
        .hasMessageContaining("would lose dead letters");
  }

  @Test
  void aWorkerThatWasCutOffStartsNothingMore() {
    AssignedPartitions assigned = new AssignedPartitions(Duration.ofHours(1), 10);
    PartitionJobs work = new PartitionJobs("p", null);
    work.add(List.of(new ConsumerRecord<>("t", 0, 0, null, bytes("{}"))), 1);
    assigned.assign(new TopicPartition("t", 0), work);
    Claim claim = assigned.take(1, Duration.ZERO).get(0);
    assertThat(claim.isLost()).isFalse();

    assigned.confirm(System.nanoTime() - Duration.ofHours(2).toNanos());
    assigned.confirm(System.nanoTime());

    assertThat(claim.start()).isFalse();
  }

  private void fill(int count) {
    KAFKA.send(
        Map.of(),
        IntStream.range(0, count)
            .mapToObj(n -> KafkaTestRoute.numbered(rig.candidate.name(), n))
            .toList());
  }

  private void awaitDepth(long depth) {
    Waits.forThat("the depth is " + depth)
        .untilAsserted(() -> assertThat(broker.probe(rig.candidate).ready()).isEqualTo(depth));
  }

  private static List<Claim> take(Intake intake, int count) {
    List<Claim> claims = new ArrayList<>();
    Waits.forThat(count + " records are claimed")
        .until(() -> claims.addAll(intake.take(count, MOMENT)) && claims.size() >= count);
    return claims;
  }

  private static void finish(Intake intake, List<Claim> claims, IntPredicate numbers) {
    assertThat(
            intake.settle(
                claims.stream()
                    .filter(claim -> numbers.test(number(claim)))
                    .<Settlement>map(Settlement.Finish::new)
                    .toList()))
        .isEmpty();
  }

  private static int number(Claim claim) {
    return KafkaTestRoute.number(claim.message().body());
  }
}
