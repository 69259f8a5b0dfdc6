package dev.turnout.brokers.sqs.intake;

import static dev.turnout.brokers.sqs.SqsTestRoute.HIDE;
import static dev.turnout.brokers.sqs.SqsTestRoute.PROXY;
import static dev.turnout.brokers.sqs.SqsTestRoute.SEND;
import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static dev.turnout.brokers.sqs.SqsTestRoute.bodies;
import static dev.turnout.brokers.sqs.SqsTestRoute.ref;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sqs.SqsTestRoute;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.sqs.SqsFaultRules;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SqsIntakeTest {
  @Test
  void aWaitingRetryIsCountedAndIsReclaimedWhenDue() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish("retry");
      long start = System.nanoTime();
      try (Intake intake = open(scene, Duration.ofMinutes(10))) {
        intake.settle(List.of(new Settlement.Retry(next(intake).get(0), Duration.ofMillis(2001))));
      }
      assertThat(scene.broker.probe(ref(scene.source)).total()).isOne();

      try (Source backlog = scene.broker.backlog(ref(scene.source))) {
        Batch batch =
            Waits.forThat("it is due")
                .until(() -> backlog.fetch(Duration.ofMillis(200)), Objects::nonNull);
        assertThat(bodies(batch)).containsExactly("retry");
        assertThat(Duration.ofNanos(System.nanoTime() - start))
            .isGreaterThan(Duration.ofSeconds(3));
      }
    }
  }

  @Test
  void aGroupIsLostAsAWholeWhenOneOfItsLeasesRunsOut() {
    try (SqsTestRoute scene = SqsTestRoute.fifo();
        Intake intake = open(scene, Duration.ofSeconds(2))) {
      scene.publish("a1", "a2");
      List<String> failing = new CopyOnWriteArrayList<>();
      PROXY.on(
          HIDE,
          scene.source,
          SqsFaultRules.failEntries(
              entry -> {
                failing.add(entry.getString("ReceiptHandle"));
                return failing.get(0).equals(entry.getString("ReceiptHandle"));
              },
              "InternalError",
              false));
      List<Claim> claims = next(intake);

      Waits.forThat("the first is lost")
          .until(
              () -> {
                intake.keepAlive();
                return claims.get(0).isLost();
              });

      assertThat(claims).hasSize(2).allMatch(Claim::isLost);
      intake.settle(claims.stream().<Settlement>map(Settlement.Finish::new).toList());
      Claim again = next(intake).get(0);
      assertThat(again.permanentId()).isEqualTo(claims.get(0).permanentId());
      assertThat(again.attempt()).isEqualTo(2);
    }
  }

  @Test
  void aLetterWithNoRoomForMarksIsStoredWithout() {
    try (SqsTestRoute scene = SqsTestRoute.standard();
        Intake intake = open(scene, Duration.ofMinutes(1))) {
      PROXY.on(SEND, scene.dlq, SqsFaultRules.limitSize(1000, 100));
      scene.publish("x".repeat(100));
      Settlement bury =
          new Settlement.Bury(next(intake).get(0), new FailureMarks("broken", 1, Instant.now()));

      Waits.forThat("it is buried").until(() -> intake.settle(List.of(bury)).isEmpty());

      assertThat(SQS.take(scene.dlq)).containsExactly("x".repeat(100));
    }
  }

  @Test
  void aDlqThatItMayNotWriteEndsTheWorkerAtItsStart() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on(SEND, scene.dlq, SqsFaultRules.error(403, "AccessDenied"));
      assertThatThrownBy(() -> open(scene, Duration.ofMinutes(1)))
          .isInstanceOfSatisfying(
              BrokerException.class, e -> assertThat(e.needsOperator()).isTrue())
          .hasMessageContaining("sqs:SendMessage on " + scene.dlq);
    }
  }

  @Test
  void aCopyWithNoRoomForTheMarkIsKnownByItsQueuesTag() {
    Map<String, String> ten = new HashMap<>();
    IntStream.range(0, 10).forEach(number -> ten.put("a" + number, "x"));
    List<Message> full = List.of(new PlainMessage("{}".getBytes(UTF_8), ten, Map.of()));
    Duration lease = Duration.ofMinutes(1);
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.sink(scene.legacy, full);
      PROXY.on("TagQueue", scene.shadow, SqsFaultRules.error(503, "ServiceUnavailable"));
      assertThat(scene.sink(scene.shadow, full))
          .singleElement()
          .isInstanceOf(SendResult.Refused.class);
      PROXY.mend("TagQueue", scene.shadow);
      scene.sink(scene.shadow, full);

      try (Intake live = open(scene, scene.legacy, lease);
          Intake misplaced = open(scene, scene.shadow, lease)) {
        assertThat(live.shadowMark(next(live))).isNull();
        assertThat(misplaced.shadowMark(next(misplaced))).isEqualTo("its tag turnout-shadow");
      }
    }
  }

  private static Intake open(SqsTestRoute scene, Duration lease) {
    return open(scene, scene.source, lease);
  }

  private static Intake open(SqsTestRoute scene, String queue, Duration lease) {
    WorkerSpec spec = new WorkerSpec(ref(queue), ref(scene.dlq), Format.JSON, 2, 10, lease);
    Intake intake = new SqsIntake(SqsTestRoute.settings(spec.topology(), lease), spec);
    intake.open();
    return intake;
  }

  private static List<Claim> next(Intake intake) {
    return Waits.forThat("a claim comes")
        .until(() -> intake.take(2, Duration.ofMillis(100)), claims -> !claims.isEmpty());
  }
}
