package dev.turnout.app.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Server;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.sqs.SqsFaultRules;
import dev.turnout.testkit.sqs.SqsFixture;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;

class SqsRouteTest {
  private static final SqsFixture SQS = SqsFixture.standard();
  private static final String SEND = "SendMessageBatch";
  private static final String POINTER =
      "[\"software.amazon.payloadoffloading.PayloadS3Pointer\",{\"s3BucketName\":\"b\",\"s3Key\":\"k\"}]";

  private final TestRoute route = new TestRoute(SQS);

  @AfterEach
  void close() {
    route.close();
  }

  @Test
  void routesSnsEnvelopesByTheirPayloadKeepsPointersFromTheShadowAndParksWhatNeverFits() {
    List<TestMessage> samples = IntStream.range(0, 50).mapToObj(TestMessage::numbered).toList();
    String toCandidate = inSns(TestRoute.between(0, 50, samples).get(0));
    String toLegacy = inSns(TestRoute.between(50, 100, samples).get(0));
    SQS.proxy().on(SEND, route.legacy, SqsFaultRules.limitSize(2000, 1000));
    SQS.send(
        route.source,
        Stream.of(toCandidate, POINTER, "x".repeat(1500), toLegacy)
            .map(body -> SendMessageBatchRequestEntry.builder().messageBody(body))
            .toList());

    Server router = route.configure(50, 100).start().router();
    router.awaitThat(
        "all is moved", () -> SQS.isDrained(route.source) && SQS.depth(route.shadow) > 0);
    assertThat(route.turnout.metric("turnout_parked_total")).isOne();
    assertThat(router.stop()).isZero();
    assertThat(SQS.take(route.candidate)).containsExactly(toCandidate);
    assertThat(SQS.take(route.legacy)).containsExactlyInAnyOrder(POINTER, toLegacy);
    assertThat(SQS.take(route.shadow)).containsExactly(toLegacy);
  }

  @Test
  void finishDoesNotTrustOneEmptyReading() {
    assertThat(route.configure(0, 0, "drained_after: 5m").start().router().stop()).isZero();

    try (Server finish = route.turnout.spawn("finish", "orders", "--abandon")) {
      finish.awaitThat("it watches", () -> finish.log().contains("stay empty for"));
      SQS.publish(route.candidate, List.of(TestMessage.numbered(1)));

      assertThat(finish.awaitExit()).isEqualTo(4);
      assertThat(finish.log()).contains(route.candidate + " holds 1 message");
    }
  }

  @Test
  void anOutageLongerThanTheLeaseSendsNothingToTheSourcesDeadLetterQueue() {
    String dlq = route.source + "-dlq";
    SQS.create(dlq);
    JsonObject secondReceive =
        JsonObject.of(
            "deadLetterTargetArn", SQS.attributes(dlq).get("QueueArn"), "maxReceiveCount", 1);
    SQS.delete(route.source);
    SQS.create(route.source, Map.of("RedrivePolicy", secondReceive.encode()));
    List<JsonObject> heartbeats = new CopyOnWriteArrayList<>();
    SQS.proxy().on("ChangeMessageVisibilityBatch", route.source, SqsFaultRules.record(heartbeats));
    SQS.proxy().on(SEND, route.legacy, SqsFaultRules.error(503, "ServiceUnavailable"));
    route.publish(1);

    Server router = route.configure(0, 0).start().router();
    router.awaitThat("the route holds", () -> heartbeats.size() > 3);
    route.publish(100);
    router.awaitThat("a lease has passed", () -> heartbeats.size() > 5);
    assertThat(SQS.attributes(route.source)).containsEntry("ApproximateNumberOfMessages", "100");

    SQS.proxy().mend(SEND, route.legacy);
    route.awaitAll();
    assertThat(SQS.depth(dlq)).isZero();
  }

  private static String inSns(TestMessage sample) {
    return JsonObject.of(
            "Type",
            "Notification",
            "TopicArn",
            "arn:aws:sns:eu-west-1:0:orders",
            "Message",
            sample.body())
        .encodePrettily();
  }
}
