package dev.turnout.brokers.sqs.inspection;

import static dev.turnout.brokers.sqs.SqsTestRoute.PROXY;
import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static dev.turnout.brokers.sqs.SqsTestRoute.entry;
import static dev.turnout.brokers.sqs.SqsTestRoute.ref;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.sqs.SqsTestRoute;
import dev.turnout.brokers.sqs.client.SdkMapper;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.sqs.SqsFaultRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InspectionTest {
  private static final Duration LEASE = Duration.ofMinutes(1);

  @ParameterizedTest(name = "fifo: {0}")
  @ValueSource(booleans = {false, true})
  void createsWhatIsMissingLikeTheSource(boolean fifo) {
    try (SqsTestRoute scene = new SqsTestRoute(fifo, LEASE)) {
      SQS.create(scene.source, Map.of("VisibilityTimeout", "900", "DelaySeconds", "5"));
      List<Finding> missing = scene.broker.check();
      assertThat(missing).allMatch(finding -> finding.kind() == Finding.Kind.MISSING);
      assertThat(missing)
          .map(finding -> finding.queue().name())
          .containsExactly(scene.legacy, scene.shadow, scene.dlq);

      missing.forEach(finding -> scene.broker.create(finding.queue()));
      assertThat(scene.broker.check()).isEmpty();
      assertThat(SQS.attributes(scene.legacy))
          .containsEntry("VisibilityTimeout", "900")
          .containsEntry("DelaySeconds", "0");
      assertThat(SQS.attributes(scene.legacy).get("RedrivePolicy")).contains(scene.dlq);
      assertThat(SQS.attributes(scene.shadow)).doesNotContainKey("RedrivePolicy");
    }
  }

  @Test
  void aQueueCanBeWrittenAsItsUrlButNotInTwoRoles() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      QueueRef url = ref(SQS.url(scene.source));
      try (Broker broker =
          SqsTestRoute.open(
              new Topology(
                  "orders", Format.JSON, ref(scene.source), url, null, null, Map.of(), false),
              LEASE)) {
        assertThat(broker.check())
            .singleElement()
            .matches(Finding::isError)
            .asString()
            .contains("is the same queue as");
        scene.sink(url.name(), SqsTestRoute.plain("by URL"));
        assertThat(broker.probe(url).ready()).isOne();
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "ReceiveMessage, sqs:ReceiveMessage",
    "DeleteMessageBatch, sqs:DeleteMessage",
    "ChangeMessageVisibilityBatch, sqs:ChangeMessageVisibility"
  })
  void aMissingPermissionIsFoundBeforeAnythingIsReceived(String call, String permission) {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on(call, scene.source, SqsFaultRules.error(403, "AccessDenied"));
      assertThat(scene.broker.check())
          .filteredOn(Finding::isError)
          .singleElement()
          .asString()
          .contains(permission);
      PROXY.mend(call, scene.source);
      assertThat(scene.broker.check()).noneMatch(Finding::isError);
    }
  }

  @Test
  void namesThePermissionsThatALatchLacks() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on("ListQueueTags", scene.legacy, SqsFaultRules.error(403, "AccessDenied"));
      PROXY.on("TagQueue", scene.legacy, SqsFaultRules.error(403, "AccessDenied"));
      LatchSlot latch = scene.broker.latch(ref(scene.legacy));

      assertThatThrownBy(latch::check).hasMessageContainingAll("sqs:ListQueueTags", "sqs:TagQueue");
      assertThatThrownBy(latch::read).matches(e -> ((BrokerException) e).needsOperator());
    }
  }

  @Test
  void aServerErrorIsNoProofOfAPermission() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on(SqsTestRoute.DELETE, scene.source, SqsFaultRules.error(500, "InternalError"));
      assertThat(scene.broker.check()).noneMatch(Finding::isError);

      PROXY.on(SqsTestRoute.DELETE, scene.source, SqsFaultRules.error(403, "AccessDenied"));
      assertThat(scene.broker.check()).anyMatch(Finding::isError);
    }
  }

  @Test
  void findsWhatItMayNotSendToOrReadLaterAndTouchesNoMessage() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish("waiting");
      PROXY.on(SqsTestRoute.SEND, scene.legacy, SqsFaultRules.error(403, "AccessDenied"));
      PROXY.on(SqsTestRoute.RECEIVE, scene.dlq, SqsFaultRules.error(403, "AccessDenied"));

      assertThat(scene.broker.check())
          .filteredOn(finding -> finding.text().contains("credentials lack"))
          .extracting(Finding::queue, Finding::isError)
          .containsExactly(tuple(ref(scene.legacy), true), tuple(ref(scene.dlq), false));
      assertThat(SQS.depth(scene.shadow)).isZero();
      assertThat(SQS.takeMessages(scene.source))
          .map(SdkMapper::received)
          .map(message -> message.property("receive_count"))
          .containsExactly("1");
    }
  }

  @Test
  void wrongCredentialsAreOneSentenceWithoutTheSignedRequest() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on(
          "GetQueueUrl",
          scene.source,
          SqsFaultRules.error(403, "SignatureDoesNotMatch", "x-amz-security-token:hunter2"));
      assertThatThrownBy(scene.broker::check)
          .isInstanceOfSatisfying(
              BrokerException.class, e -> assertThat(e.needsOperator()).isTrue())
          .hasMessageContaining("SignatureDoesNotMatch; check the AWS credentials")
          .hasMessageNotContaining("hunter2")
          .hasNoCause();
    }
  }

  @ParameterizedTest
  @CsvSource({"403, AccessDenied", "404, InvalidAddress"})
  void aShadowThatCannotBeInspectedIsAFindingAndNotAFailure(int status, String code) {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on("GetQueueUrl", scene.shadow, SqsFaultRules.error(status, code));
      assertThat(scene.broker.check())
          .filteredOn(Finding::isError)
          .map(Finding::queue)
          .containsExactly(ref(scene.shadow));
    }
  }

  @Test
  void probesDepthAndAgeWithoutReceiving() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      assertThat(scene.broker.probe(ref(scene.legacy)))
          .isEqualTo(new QueueState(0L, 0L, 0L, null, Duration.ZERO));
      long start = System.nanoTime();
      scene.sink(scene.legacy, SqsTestRoute.plain("a", "b", "c"));
      SQS.send(scene.legacy, List.of(entry("later").delaySeconds(600)));
      SQS.client()
          .receiveMessage(
              request -> request.queueUrl(SQS.url(scene.legacy)).visibilityTimeout(600));

      QueueState state = scene.broker.probe(ref(scene.legacy));
      assertThat(List.of(state.ready(), state.delayed(), state.inFlight()))
          .containsExactly(2L, 1L, 1L);
      assertThat(state.age()).isPositive().isLessThan(Duration.ofNanos(System.nanoTime() - start));
      assertThat(SQS.takeMessages(scene.legacy))
          .hasSize(2)
          .allMatch(
              message -> message.attributesAsStrings().get("ApproximateReceiveCount").equals("1"));
    }
  }

  @Test
  void whatItCannotKnowIsNeverZero() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish("sent by another");
      assertThat(scene.broker.probe(ref(scene.source)).age()).isNull();
      SQS.delete(scene.source);
      assertThatThrownBy(() -> scene.broker.probe(ref(scene.source)))
          .hasMessageContaining("does not exist");
    }
  }

  @Test
  void countsMessagesThatRedriveMovesAfterTooManyReceives() {
    try (SqsTestRoute scene = new SqsTestRoute(false, LEASE)) {
      scene.broker.create(ref(scene.legacy));
      scene.sink(scene.dlq, SqsTestRoute.plain("old"));
      DeadLetterCounter letters = scene.broker.deadLetterCounter(ref(scene.dlq));
      String cursor = letters.since(null).cursor();
      scene.sink(scene.legacy, SqsTestRoute.plain("poison"));

      Waits.forThat("the dead letter is counted")
          .until(
              () -> {
                SQS.client()
                    .receiveMessage(
                        request -> request.queueUrl(SQS.url(scene.legacy)).visibilityTimeout(0));
                return letters.since(cursor).count() == 1;
              });
    }
  }
}
