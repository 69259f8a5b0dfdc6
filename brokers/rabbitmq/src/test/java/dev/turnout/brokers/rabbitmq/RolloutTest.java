package dev.turnout.brokers.rabbitmq;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.awaitReady;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RolloutTest {
  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute();

  @Test
  void aReclaimedMessageKeepsWhatTheRouterStampedOnIt() {
    Broker broker = route.create().broker("routing_key: original", "user_id: header");
    route.publish(new AMQP.BasicProperties.Builder().userId("guest").replyTo("answers").build());
    move(route.read(broker, route.source), 1, route.candidate);

    try (Source backlog = broker.backlog(QueueRef.named(route.candidate))) {
      move(backlog, 1, route.legacy);
    }

    GetResponse got = RABBIT.next(route.legacy);
    assertThat(got.getEnvelope().getRoutingKey()).isEqualTo(route.source);
    assertThat(got.getProps().getReplyTo()).isEqualTo("answers");
    assertThat(got.getProps().getHeaders().get("x-turnout-user-id")).hasToString("guest");
    assertThat(got.getProps().getHeaders().get("x-turnout-exchange")).hasToString("");
    assertThat(RABBIT.ready(route.candidate)).isZero();
  }

  @Test
  void aBacklogBehindASingleActiveConsumerSaysToStopIt() {
    RABBIT.create(route.candidate, Map.of("x-single-active-consumer", true));
    Broker broker = route.create().broker();
    route.read(broker, route.candidate);

    assertThatThrownBy(() -> broker.backlog(QueueRef.named(route.candidate)))
        .hasMessageContaining("stop its consumers");
  }

  @Test
  void readingDoesNotDeleteAnAutoDeleteQueue() {
    RABBIT.call(channel -> channel.queueDeclare(route.source, true, false, true, Map.of()));
    route.create().publish("a", "b", "c");

    move(route.read(), 3, route.legacy);

    assertThat(RABBIT.take(route.legacy)).containsExactly("a", "b", "c");
    assertThatThrownBy(() -> route.broker().openDeadLetters(QueueRef.named(route.source)))
        .hasMessageContaining("auto-delete");
  }

  @Test
  void isDrainedOnceNothingHasBeenReadyForAWhile() {
    route.create().publish("a");
    BooleanSupplier drained =
        route.broker("drained_after: 1s").drained(QueueRef.named(route.source));
    assertThat(drained.getAsBoolean()).isFalse();
    long taken = System.nanoTime();
    RABBIT.next(route.source);

    Waits.forThat("it is drained").until(drained::getAsBoolean);

    assertThat(Duration.ofNanos(System.nanoTime() - taken)).isGreaterThan(Duration.ofSeconds(1));
  }

  @Test
  void aRejectedMessageIsListedWithItsHistoryAndReplayedWithout() {
    Broker broker = route.create().broker();
    RABBIT.publish(
        route.candidate,
        new AMQP.BasicProperties.Builder().replyTo("answers").headers(Map.of("tenant", 7)).build(),
        List.of(new byte[] {1}));
    RABBIT.call(
        channel -> {
          channel.basicReject(
              channel.basicGet(route.candidate, false).getEnvelope().getDeliveryTag(), false);
          return true;
        });
    awaitReady(route.dlq, 1);

    try (DeadLetterReader box = broker.openDeadLetters(QueueRef.named(route.dlq));
        Sink legacy = broker.liveSink(QueueRef.named(route.legacy))) {
      DeadLetter letter = box.next().get(0);
      assertThat(box.costOfLooking()).isNull();
      assertThat(letter.reason()).isEqualTo("rejected by a consumer of " + route.candidate);
      assertThat(letter.attempts()).isOne();
      assertThat(letter.failedAt()).isBetween(Instant.now().minus(Waits.LIMIT), Instant.now());
      assertThat(letter.message().property("routing_key")).isEqualTo(route.candidate);
      assertThat(legacy.send(List.of(letter.message())).join())
          .containsExactly(SendResult.CONFIRMED);
      box.remove(List.of(letter));
    }

    AMQP.BasicProperties replayed = RABBIT.next(route.legacy).getProps();
    assertThat(replayed.getHeaders()).isEqualTo(Map.of("tenant", 7));
    assertThat(replayed.getReplyTo()).isEqualTo("answers");
    assertThat(RABBIT.ready(route.dlq)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "quorum"})
  void aPassIsBoundedAndIsNoArrival(String type) {
    RABBIT.create(route.dlq, Map.of("x-queue-type", type));
    Broker broker = route.create().broker();
    // Equal in pairs, and together more than is read ahead.
    RABBIT.publish(
        route.dlq, null, IntStream.range(0, 250).mapToObj(n -> new byte[100_000 + n / 2]).toList());
    DeadLetterCounter arrivals = broker.deadLetterCounter(QueueRef.named(route.dlq));
    String cursor = arrivals.since(null).cursor();
    List<String> ids = new ArrayList<>();

    try (DeadLetterReader box = broker.openDeadLetters(QueueRef.named(route.dlq))) {
      RABBIT.publish(route.dlq, null, List.of(new byte[1]));
      for (List<DeadLetter> page = box.next(); !page.isEmpty(); page = box.next()) {
        page.forEach(letter -> ids.add(letter.id()));
        assertThat(page).allMatch(letter -> letter.message().body().length > 1);
      }
      cursor = arrivals.since(cursor).cursor();
    }

    awaitReady(route.dlq, 251);
    assertThat(arrivals.since(cursor).count()).isOne();
    assertThat(ids).hasSize(250).doesNotHaveDuplicates();
    assertThat(look(broker)).hasSize(251).containsAll(ids);
  }

  @Test
  void noNumberOfLooksUsesUpADeliveryLimit() {
    RABBIT.create(route.dlq, Map.of("x-queue-type", "quorum", "x-delivery-limit", 2));
    Broker broker = route.create().broker();
    RABBIT.publish(route.dlq, null, List.of(new byte[1], new byte[2]));
    try (DeadLetterReader unread = broker.openDeadLetters(QueueRef.named(route.dlq))) {
      assertThat(unread.costOfLooking()).contains("delivery limit of 2");
    }
    List<String> ids = look(broker);

    for (int look = 0; look < 6; look++) {
      awaitReady(route.dlq, 2);
      assertThat(look(broker)).hasSize(2).hasSameElementsAs(ids);
    }
  }

  private List<String> look(Broker broker) {
    List<String> ids = new ArrayList<>();
    try (DeadLetterReader box = broker.openDeadLetters(QueueRef.named(route.dlq))) {
      for (List<DeadLetter> page = box.next(); !page.isEmpty(); page = box.next()) {
        page.forEach(letter -> ids.add(letter.id()));
      }
    }
    return ids;
  }

  @Test
  void aReclaimedJobLosesItsFrameworksCountAndKeepsItsOtherHeaders() {
    try (RabbitTestRoute own = new RabbitTestRoute().create()) {
      Map<String, Object> headers = Map.of("laravel", Map.of("attempts", 2), "tenant", 7);
      RABBIT.publish(
          own.candidate,
          new AMQP.BasicProperties.Builder().headers(headers).build(),
          List.of("{\"attempts\":2}".getBytes(UTF_8)));
      try (Source backlog = own.broker().backlog(QueueRef.named(own.candidate))) {
        Batch batch = RabbitTestRoute.fetch(backlog);
        Message job = batch.messages().get(0);
        MessageEdit fresh = AttemptReset.reset(Format.LARAVEL, job);
        batch.send(List.of(new Send(job, QueueRef.named(own.legacy), fresh))).join();
      }

      GetResponse reclaimed = RABBIT.next(own.legacy);
      assertThat(reclaimed.getBody()).asString().isEqualTo("{\"attempts\":0}");
      assertThat(reclaimed.getProps().getHeaders()).isEqualTo(Map.of("tenant", 7));
    }
  }
}
