package dev.turnout.brokers.sqs.client;

import static dev.turnout.brokers.sqs.SqsTestRoute.PROXY;
import static dev.turnout.brokers.sqs.SqsTestRoute.SEND;
import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static dev.turnout.brokers.sqs.SqsTestRoute.kinds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.sqs.SqsTestRoute;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.sqs.SqsFaultRules;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class FifoTest {
  private final SqsTestRoute scene = SqsTestRoute.fifo();

  @AfterEach
  void close() {
    scene.close();
  }

  @Test
  void aFailedMessageIsNotOvertakenByItsGroupAndHoldsUpNoOther() {
    scene.publish("a1", "a2", "a3", "b1", "b2", "b3");
    Batch batch = scene.fetch();
    PROXY.on(
        SEND,
        scene.legacy,
        SqsFaultRules.failEntries(
            entry -> entry.getString("MessageBody").equals("a2"), "InternalError", false));
    List<SendResult> results = scene.send(batch);
    List<Message> again =
        IntStream.range(0, 6)
            .filter(i -> !(results.get(i) instanceof SendResult.Confirmed))
            .mapToObj(batch.messages()::get)
            .toList();
    assertThat(SQS.take(scene.legacy))
        .containsExactlyInAnyOrder("a1", "b1", "b2", "b3")
        .containsSubsequence("b1", "b2", "b3");

    PROXY.mend(SEND, scene.legacy);
    assertThat(kinds(scene.send(batch, again))).containsExactly("Confirmed", "Confirmed");
    assertThat(SQS.take(scene.legacy)).containsExactly("a2", "a3");
  }

  @Test
  void equalBodiesSurviveContentBasedDeduplication() {
    SQS.delete(scene.legacy);
    SQS.create(scene.legacy, Map.of("ContentBasedDeduplication", "true"));
    scene.publish("a", "a", "a");
    scene.route(3);
    assertThat(SQS.take(scene.legacy)).containsExactly("a", "a", "a");
  }

  @Test
  void aResendAfterALostReplyOrARedeliveryIsNotADuplicate() {
    scene.publish("a1");
    PROXY.on(SEND, scene.legacy, SqsFaultRules.times(1, SqsFaultRules.loseReply()));
    assertThat(kinds(scene.send(scene.fetch()))).containsExactly("Unknown");
    scene.closeConsumer();
    scene.route(1);
    assertThat(SQS.take(scene.legacy)).containsExactly("a1");
  }

  @Test
  void aReplayIsNotDroppedAsARepeatOfItsOriginal() {
    scene.publish("a1");
    Message original = scene.fetch().messages().get(0);
    scene.sink(
        scene.shadow,
        List.of(original, scene.broker.restore(original.body(), original.metadata())));
    assertThat(SQS.take(scene.shadow)).containsExactly("a1", "a1");
  }

  @Test
  void aSinkKeepsOrderAcrossCalls() {
    List<String> bodies = IntStream.range(0, 12).mapToObj(n -> "m" + n).toList();
    try (Sink sink = scene.broker.sink(scene.topology.legacy())) {
      sink.send(SqsTestRoute.plain(bodies.subList(0, 11).toArray(String[]::new)));
      sink.send(SqsTestRoute.plain(bodies.get(11))).join();
    }
    assertThat(SQS.take(scene.legacy)).isEqualTo(bodies);
  }

  @Test
  void aGroupIsInOneOpenBatchAtATime() {
    ReceiveBuffer buffer = new ReceiveBuffer(true);
    VisibilityLease first = new VisibilityLease(inGroup("a"), "", Duration.ZERO);
    VisibilityLease second = new VisibilityLease(inGroup("a"), "", Duration.ZERO);
    VisibilityLease other = new VisibilityLease(inGroup("b"), "", Duration.ZERO);
    buffer.add(first);
    List<VisibilityLease> open = buffer.take();
    buffer.add(second);
    buffer.add(other);

    assertThat(buffer.take()).containsExactly(other);
    buffer.settled(open);
    assertThat(buffer.take()).containsExactly(second);
  }

  private static SqsMessage inGroup(String group) {
    return SqsMessage.of(new PlainMessage(new byte[1], Map.of(), Map.of("group_id", group)));
  }
}
