package dev.turnout.brokers.sqs.routing;

import static dev.turnout.brokers.sqs.SqsTestRoute.DELETE;
import static dev.turnout.brokers.sqs.SqsTestRoute.HIDE;
import static dev.turnout.brokers.sqs.SqsTestRoute.PROXY;
import static dev.turnout.brokers.sqs.SqsTestRoute.RECEIVE;
import static dev.turnout.brokers.sqs.SqsTestRoute.SQS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.inspection.QueueAgeEstimator;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sqs.SqsTestRoute;
import dev.turnout.brokers.sqs.client.ReceiveFailures;
import dev.turnout.brokers.sqs.client.SqsReceiver;
import dev.turnout.messages.Message;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.sqs.SqsFaultRules;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class ReceivingTest {
  private final List<JsonObject> requests = new CopyOnWriteArrayList<>();

  @Test
  void holdingKeepsMessagesHiddenPastTheirLeaseAndTakesNoMore() {
    try (SqsTestRoute scene = new SqsTestRoute(false, Duration.ofSeconds(3)).created()) {
      PROXY.on(HIDE, scene.source, SqsFaultRules.record(requests));
      scene.publish("held");
      Batch batch = scene.fetch();
      scene.holdUntil("a lease has passed", () -> requests.size() >= 3);
      scene.publish("later");
      int heartbeats = requests.size();
      scene.holdUntil("one more heartbeat", () -> requests.size() > heartbeats);

      assertThat(SQS.take(scene.source)).containsExactly("later");
      batch.settle();
      scene.holdUntil("the source is empty", () -> SQS.isDrained(scene.source));
    }
  }

  @Test
  void aHeldMessageThatIsDeliveredAgainIsRoutedOnceAndDeletedByItsNewHandle() {
    try (SqsTestRoute scene = new SqsTestRoute(false, Duration.ofSeconds(1)).created()) {
      PROXY.on(HIDE, scene.source, SqsFaultRules.error(403, "AccessDenied"));
      AtomicInteger deliveries = new AtomicInteger();
      PROXY.on(
          RECEIVE,
          scene.source,
          call ->
              call.forward()
                  .onSuccess(
                      reply ->
                          deliveries.addAndGet(reply.body().toString().contains("once") ? 1 : 0)));
      scene.publish("once");
      Batch batch = scene.fetch();
      Waits.forThat("it is delivered again")
          .until(
              () -> {
                assertThat(scene.consumer().fetch(Duration.ofMillis(50))).isNull();
                return deliveries.get() > 1;
              });
      scene.consumer().stop();
      batch.settle();
      scene.holdUntil("the source is empty", () -> SQS.isDrained(scene.source));
    }
  }

  @Test
  void repeatsDeletesThatFailInsideA200Reply() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      PROXY.on(
          DELETE,
          scene.source,
          SqsFaultRules.times(
              2,
              SqsFaultRules.failEntries(
                  entry -> entry.getString("Id").equals("0"), "InternalError", false)));
      scene.publish(5);
      scene.route(5);
      assertThat(SQS.take(scene.legacy)).hasSize(5);
    }
  }

  @Test
  void closingFinishesDeletesAndGivesTheRestBackAtOnce() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish("settled");
      Batch first = scene.fetch();
      scene.publish("open");
      scene.fetch();
      first.settle();
      scene.closeConsumer();

      assertThat(SQS.take(scene.source)).containsExactly("open");
      assertThat(SQS.isDrained(scene.source)).isTrue();
    }
  }

  @Test
  void afterABacklogItFallsBackToOneLongPoll() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish(300);
      AtomicInteger open = new AtomicInteger();
      AtomicInteger most = new AtomicInteger();
      PROXY.on(
          RECEIVE,
          scene.source,
          call -> {
            most.accumulateAndGet(open.incrementAndGet(), Math::max);
            return SqsFaultRules.record(requests)
                .answer(call)
                .onComplete(reply -> open.decrementAndGet());
          });
      scene.route(300);
      Waits.forThat("a long poll begins")
          .until(() -> scene.consumer().fetch(Duration.ofMillis(50)) == null && longPolls() > 0);

      assertThat(most).hasValueGreaterThan(3);
      assertThat(open).hasValue(1);
      assertThat(longPolls()).isOne();
    }
  }

  private long longPolls() {
    return requests.stream().filter(request -> request.getInteger("WaitTimeSeconds") == 20).count();
  }

  @Test
  void whatItHoldsIsBoundedInBytesWhenMessagesSuddenlyGrow() {
    int bound = 1 << 20;
    try (SqsTestRoute scene = SqsTestRoute.standard();
        Source source =
            new SqsSource(
                SqsTestRoute.settings(scene.topology, Duration.ofMinutes(2)),
                scene.topology.source(),
                SQS.url(scene.source),
                new SqsReceiver.ReadAhead(500, 2000, bound, false),
                new ReceiveFailures(),
                queue -> new QueueAgeEstimator())) {
      scene.publish(100);
      scene.publish(Collections.nCopies(120, "x".repeat(16_000)).toArray(String[]::new));
      List<Batch> open = new ArrayList<>();
      Waits.forThat("it stops at its bound")
          .until(
              () -> {
                Batch batch = source.fetch(Duration.ofMillis(500));
                return batch == null ? bytes(open) > bound * 3 / 4 : !open.add(batch);
              });

      assertThat(bytes(open)).isLessThanOrEqualTo(bound * 11 / 10);
      open.forEach(Batch::settle);
      Waits.forThat("it goes on").until(() -> source.fetch(Duration.ofMillis(200)) != null);
    }
  }

  private static long bytes(List<Batch> batches) {
    return batches.stream()
        .flatMap(batch -> batch.messages().stream())
        .mapToLong(Message::sizeBytes)
        .sum();
  }

  @Test
  void aKeyThatCannotDecryptCostsFewReceivesHoweverOftenTheSourceIsOpened() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish(30);
      List<Long> times = new CopyOnWriteArrayList<>();
      // SQS has counted the receive by the time that it fails to decrypt.
      PROXY.on(
          RECEIVE,
          scene.source,
          call -> {
            times.add(System.nanoTime());
            return SqsFaultRules.record(requests)
                .answer(call)
                .compose(taken -> SqsFaultRules.error(400, "KmsAccessDenied").answer(call));
          });

      Waits.forThat("it has tried again")
          .until(
              () -> {
                assertThatThrownBy(scene::fetch).hasMessageContaining("allow kms:Decrypt");
                scene.closeConsumer();
                return requests.size() > 1;
              });
      assertThat(requests)
          .map(call -> call.getInteger("MaxNumberOfMessages"))
          .containsExactly(10, 1);
      assertThat(Duration.ofNanos(times.get(1) - times.get(0)))
          .isGreaterThan(Duration.ofSeconds(2));

      requests.clear();
      PROXY.on(RECEIVE, scene.source, SqsFaultRules.record(requests));
      Waits.forThat("it goes on")
          .ignoreException(BrokerException.class)
          .until(() -> scene.fetch().messages().size() > 1);
      assertThat(requests).map(call -> call.getInteger("MaxNumberOfMessages")).startsWith(1, 2);
    }
  }

  @Test
  void aFailedReceiveEndsTheSourceOnlyOnceNothingWouldBeGivenBack() {
    try (SqsTestRoute scene = SqsTestRoute.standard()) {
      scene.publish("open");
      AtomicInteger calls = new AtomicInteger();
      PROXY.on(
          RECEIVE,
          scene.source,
          call ->
              calls.incrementAndGet() == 1
                  ? call.forward()
                  : SqsFaultRules.error(403, "AccessDenied").answer(call));
      Batch batch = scene.fetch();
      Waits.forThat("it has tried again")
          .until(() -> scene.consumer().fetch(Duration.ofMillis(50)) == null && calls.get() > 2);

      batch.settle();
      assertThatThrownBy(scene::fetch)
          .isInstanceOf(BrokerException.class)
          .hasMessageContaining("sqs:ReceiveMessage");
    }
  }
}
