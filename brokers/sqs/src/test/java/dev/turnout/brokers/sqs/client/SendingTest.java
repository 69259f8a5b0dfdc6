package dev.turnout.brokers.sqs.client;

import static dev.turnout.brokers.sqs.SqsTestRoute.PROXY;
import static dev.turnout.brokers.sqs.SqsTestRoute.SEND;
import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static dev.turnout.brokers.sqs.SqsTestRoute.kinds;
import static dev.turnout.brokers.sqs.SqsTestRoute.plain;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.sqs.SqsTestRoute;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.sqs.SqsFaultRules;
import io.vertx.core.json.JsonObject;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SendingTest {
  private final SqsTestRoute scene = SqsTestRoute.standard();

  @AfterEach
  void close() {
    scene.close();
  }

  @Test
  void packsByEntriesAndByBytes() {
    assertThat(BatchPacker.pack(Collections.nCopies(21, 1), size -> size))
        .map(List::size)
        .containsExactly(10, 10, 1);
    int half = BatchPacker.MOST_BYTES / 2;
    assertThat(BatchPacker.pack(List.of(half, half, 1, 3 * half, 1), size -> size))
        .containsExactly(List.of(half, half), List.of(1), List.of(3 * half), List.of(1));
  }

  @Test
  void countsUtf8BytesAndAttributesTowardsABatch() {
    List<JsonObject> requests = new CopyOnWriteArrayList<>();
    PROXY.on(SEND, scene.legacy, SqsFaultRules.record(requests));
    // Ten would fit if characters were counted, or if the attribute were left out.
    Message message =
        new PlainMessage(
            "é".repeat(40_000).getBytes(UTF_8), Map.of("note", "x".repeat(30_000)), Map.of());

    assertThat(kinds(scene.sink(scene.legacy, Collections.nCopies(10, message))))
        .containsOnly("Confirmed");
    assertThat(requests)
        .map(request -> SqsFaultRules.entries(request).size())
        .containsExactlyInAnyOrder(9, 1);
  }

  @Test
  void splitsABatchThatIsTooLongAndSinglesOutWhatCanNeverFit() {
    PROXY.on(SEND, scene.legacy, SqsFaultRules.limitSize(1000, 600));
    List<Message> messages =
        plain("a".repeat(500), "b".repeat(700), "c".repeat(500), "d".repeat(1100), "e");

    assertThat(kinds(scene.sink(scene.legacy, messages)))
        .containsExactly("Confirmed", "Unfit", "Confirmed", "Unfit", "Confirmed");
    assertThat(SQS.take(scene.legacy))
        .map(body -> body.charAt(0))
        .containsExactlyInAnyOrder('a', 'c', 'e');
  }

  @Test
  void aMessageThatTheServerRejectsDoesNotTakeItsBatchWithIt() {
    assertThat(kinds(scene.sink(scene.legacy, plain("good", "bad\u0000", "fine"))))
        .containsExactly("Confirmed", "Unfit", "Confirmed");
  }

  @ParameterizedTest
  @CsvSource({
    "InternalError, false, Unknown",
    "RequestThrottled, false, Refused",
    "KMS.DisabledException, true, Refused",
    "InvalidParameterValue, true, Unfit"
  })
  void matchesFailuresInsideA200ReplyToTheirMessages(
      String code, boolean senderFault, String kind) {
    PROXY.on(
        SEND,
        scene.legacy,
        SqsFaultRules.failEntries(
            entry -> entry.getString("MessageBody").equals("b"), code, senderFault));

    assertThat(kinds(scene.sink(scene.legacy, plain("a", "b", "c"))))
        .containsExactly("Confirmed", kind, "Confirmed");
    assertThat(SQS.take(scene.legacy)).containsExactlyInAnyOrder("a", "c");
  }

  @Test
  void ridesOutBriefThrottling() {
    PROXY.on(SEND, scene.legacy, SqsFaultRules.times(2, SqsFaultRules.throttle()));
    assertThat(kinds(scene.sink(scene.legacy, plain("a")))).containsExactly("Confirmed");
  }

  @Test
  void lastingThrottlingIsARefusal() {
    PROXY.on(SEND, scene.legacy, SqsFaultRules.throttle());
    assertThat(scene.sink(scene.legacy, plain("a")))
        .containsExactly(new SendResult.Refused("SQS answered RequestThrottled"));
  }

  @Test
  void aLostReplyOrAServerErrorIsUnknownAndNotRepeatedBehindTheCallersBack() {
    PROXY.on(SEND, scene.legacy, SqsFaultRules.times(1, SqsFaultRules.loseReply()));
    assertThat(kinds(scene.sink(scene.legacy, plain("a")))).containsExactly("Unknown");
    PROXY.on(SEND, scene.legacy, SqsFaultRules.times(1, SqsFaultRules.error(500, "InternalError")));
    assertThat(kinds(scene.sink(scene.legacy, plain("b")))).containsExactly("Unknown");
    assertThat(SQS.take(scene.legacy)).containsExactly("a");
  }

  @Test
  void aWrongChecksumIsUnknown() {
    PROXY.on(
        SEND,
        scene.legacy,
        call -> {
          JsonObject request = call.json();
          SqsFaultRules.entries(request).get(0).put("MessageBody", "garbled");
          return call.forward(request);
        });
    assertThat(kinds(scene.sink(scene.legacy, plain("a")))).containsExactly("Unknown");
  }

  @Test
  void aDeletedQueueRefusesUntilItIsBack() {
    try (Sink sink = scene.broker.sink(scene.topology.legacy())) {
      assertThat(kinds(sink.send(plain("a")).join())).containsExactly("Confirmed");
      SQS.delete(scene.legacy);
      assertThat(sink.send(plain("b")).join())
          .containsExactly(new SendResult.Refused("the queue does not exist"));
      SQS.create(scene.legacy);
      assertThat(kinds(sink.send(plain("c")).join())).containsExactly("Confirmed");
    }
  }
}
