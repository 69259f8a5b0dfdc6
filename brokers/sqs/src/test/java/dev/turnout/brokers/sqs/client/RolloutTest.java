package dev.turnout.brokers.sqs.client;

import static dev.turnout.brokers.sqs.SqsTestRoute.DELETE;
import static dev.turnout.brokers.sqs.SqsTestRoute.PROXY;
import static dev.turnout.brokers.sqs.SqsTestRoute.RECEIVE;
import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static dev.turnout.brokers.sqs.SqsTestRoute.plain;
import static dev.turnout.brokers.sqs.SqsTestRoute.ref;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sqs.SqsTestRoute;
import dev.turnout.brokers.sqs.deadletters.SqsMarks;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.sqs.FaultProxy;
import dev.turnout.testkit.sqs.SqsFaultRules;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutTest {
  @ParameterizedTest(name = "fifo: {0}")
  @ValueSource(booleans = {false, true})
  void theBacklogMovesInOrderAndLeavesNoPollBehind(boolean fifo) {
    try (SqsTestRoute scene = fifo ? SqsTestRoute.fifo() : SqsTestRoute.standard()) {
      List<JsonObject> polls = new CopyOnWriteArrayList<>();
      PROXY.on(RECEIVE, scene.source, SqsFaultRules.record(polls));
      scene.publish("held by a consumer");
      SQS.client().receiveMessage(r -> r.queueUrl(SQS.url(scene.source)).visibilityTimeout(600));
      scene.publish(25);
      try (Source backlog = scene.broker.backlog(ref(scene.source))) {
        Waits.forThat("it has moved all and polled in vain")
            .until(
                () -> {
                  Batch batch = backlog.fetch(Duration.ofMillis(100));
                  if (batch != null) {
                    scene.send(batch);
                    batch.settle();
                    polls.clear();
                  }
                  return SQS.depth(scene.source) == 1 && polls.size() > 1;
                });
      }
      assertThat(polls).allMatch(poll -> poll.getInteger("WaitTimeSeconds") == 1);
      List<String> moved = SQS.take(scene.legacy);
      assertThat(moved).hasSize(25).doesNotHaveDuplicates();
      if (fifo) {
        assertThat(moved).map(body -> Integer.valueOf(body.substring(1))).isSorted();
      }
    }
  }

  @Test
  void isDrainedOnlyOnceAllThreeCountersHaveStayedAtZero() {
    try (SqsTestRoute scene = SqsTestRoute.fifo()) {
      scene.publish("a");
      String url = SQS.url(scene.source);
      String handle =
          SQS.client().receiveMessage(r -> r.queueUrl(url)).messages().get(0).receiptHandle();
      PROXY.on(
          "GetQueueAttributes",
          scene.source,
          SqsFaultRules.times(
              1, call -> call.forward(call.json().put("QueueUrl", SQS.url(scene.legacy)))));
      BooleanSupplier drained = scene.broker.drained(ref(scene.source));
      Waits.forThat("a stale zero is not believed")
          .during(Duration.ofMillis(1200))
          .failFast(drained::getAsBoolean)
          .until(() -> true);
      SQS.client().deleteMessage(r -> r.queueUrl(url).receiptHandle(handle));
      assertThat(drained.getAsBoolean()).isFalse();
      Waits.forThat("it is drained").until(drained::getAsBoolean);
    }
  }

  @Test
  void aPassGivesEachOldLetterOnceAndKeepsThoseThatAreNotRemoved() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.sink(
          scene.dlq, plain(IntStream.range(0, 25).mapToObj(n -> "m" + n).toArray(String[]::new)));
      List<DeadLetter> all = new ArrayList<>();
      try (DeadLetterReader box = scene.broker.openDeadLetters(ref(scene.dlq))) {
        assertThat(box.size()).isEqualTo(25);
        assertThat(box.costOfLooking()).isNull();
        for (List<DeadLetter> page = box.next(); !page.isEmpty(); page = box.next()) {
          all.addAll(page);
          box.remove(page.subList(1, page.size()));
          scene.sink(scene.dlq, plain("failed again"));
        }
      }
      assertThat(all)
          .map(letter -> new String(letter.message().body(), UTF_8))
          .hasSize(25)
          .doesNotHaveDuplicates()
          .doesNotContain("failed again");

      assertThat(SQS.takeMessages(scene.dlq))
          .hasSize(6)
          .anyMatch(kept -> kept.messageId().equals(all.get(0).id()));
    }
  }

  @ParameterizedTest(name = "{0} attributes")
  @ValueSource(ints = {1, 10})
  void aReplayedLetterIsWholeAndHasNoMarks(int attributes) {
    try (SqsTestRoute scene = SqsTestRoute.fifo()) {
      Map<String, String> headers = new HashMap<>(Map.of("reply_to", "answers"));
      IntStream.range(1, attributes).forEach(n -> headers.put("h" + n, "v"));
      SqsMessage job =
          SqsMessage.of(
              new PlainMessage("{\"a\":1}".getBytes(UTF_8), headers, Map.of("group_id", "g7")));
      FailureMarks marks = new FailureMarks("Card declined: 5 €", 3, Instant.now());
      try (Sink dlq = scene.broker.liveSink(ref(scene.dlq));
          Sink legacy = scene.broker.liveSink(ref(scene.legacy))) {
        dlq.send(List.<Message>of(SqsMarks.forms(job, marks).get(0))).join();
        try (DeadLetterReader box = scene.broker.openDeadLetters(ref(scene.dlq))) {
          DeadLetter letter = box.next().get(0);
          assertThat(letter).isEqualTo(marks.letter(letter.id(), letter.message()));
          legacy.send(List.of(letter.message())).join();
          box.remove(List.of(letter));
        }
      }
      assertThat(SQS.isDrained(scene.dlq)).isTrue();
      assertThat(SQS.takeMessages(scene.legacy))
          .map(SdkMapper::received)
          .singleElement()
          .returns(job.body(), SqsMessage::body)
          .returns(headers, SqsMessage::headers)
          .returns("g7", SqsMessage::fifoGroup);
    }
  }

  @Test
  void emptyRepliesDoNotEndAPassWhileSqsCountsMoreLetters() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.sink(scene.dlq, plain("a", "b"));
      PROXY.on(
          SqsTestRoute.RECEIVE,
          scene.dlq,
          SqsFaultRules.times(
              2, call -> Future.succeededFuture(new FaultProxy.Reply(200, Buffer.buffer("{}")))));

      try (DeadLetterReader box = scene.broker.openDeadLetters(ref(scene.dlq))) {
        assertThat(box.next()).hasSize(2);
      }
    }
  }

  @Test
  void oneEmptyReplyDoesNotEndAPassWhenTheCountIsTooLow() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.sink(scene.dlq, plain("a"));
      PROXY.on(
          SqsTestRoute.RECEIVE,
          scene.dlq,
          SqsFaultRules.times(
              1, call -> Future.succeededFuture(new FaultProxy.Reply(200, Buffer.buffer("{}")))));
      PROXY.on(
          "GetQueueAttributes",
          scene.dlq,
          call ->
              Future.succeededFuture(
                  new FaultProxy.Reply(
                      200,
                      Buffer.buffer("{\"Attributes\":{\"ApproximateNumberOfMessages\":\"0\"}}"))));

      try (DeadLetterReader box = scene.broker.openDeadLetters(ref(scene.dlq))) {
        assertThat(box.size()).isZero();
        assertThat(box.next()).hasSize(1);
        PROXY.mend("GetQueueAttributes", scene.dlq);
        try (DeadLetterReader another = scene.broker.openDeadLetters(ref(scene.dlq))) {
          assertThat(another.size()).as("a letter that is hidden still counts").isOne();
        }
      }
    }
  }

  @Test
  void saysWhenLookingCostsAReceiveAndWhenALetterCannotBeRemoved() {
    try (SqsTestRoute scene = new SqsTestRoute(false, Duration.ofMinutes(1))) {
      scene.broker.create(ref(scene.legacy));
      scene.sink(scene.legacy, plain("a"));
      PROXY.on(DELETE, scene.legacy, SqsFaultRules.error(403, "AccessDenied"));
      try (DeadLetterReader box = scene.broker.openDeadLetters(ref(scene.legacy))) {
        assertThat(box.costOfLooking()).contains("10 receives");
        List<DeadLetter> page = box.next();
        assertThatThrownBy(() -> box.remove(page)).hasMessageContaining("sqs:DeleteMessage");
      }
    }
  }
}
