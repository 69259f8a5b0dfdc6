package dev.turnout.brokers.rabbitmq.client;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.fetch;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.send;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.SERVER;
import static dev.turnout.brokers.routing.SendResult.CONFIRMED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.rabbitmq.RabbitTestRoute;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.testkit.Waits;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SendingTest {
  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute();

  @Test
  void aMissingQueueRefusesEveryMessageEvenEqualOnes() {
    route
        .create()
        .publish(IntStream.range(0, 900).mapToObj(i -> "m" + i % 7).toArray(String[]::new));
    RABBIT.delete(route.candidate);

    assertThat(move(route.read(), 900, route.candidate))
        .hasOnlyElementsOfType(SendResult.Refused.class);
  }

  @Test
  void aFullQueueRefusesExactlyWhatItDidNotStore() {
    RABBIT.create(route.legacy, Map.of("x-max-length", 2, "x-overflow", "reject-publish"));
    route.create().publish("a", "b", "c", "d");

    List<SendResult> results = move(route.read(), 4, route.legacy);

    assertThat(results).startsWith(CONFIRMED, CONFIRMED);
    assertThat(results.subList(2, 4)).hasOnlyElementsOfType(SendResult.Refused.class);
    assertThat(RABBIT.take(route.legacy)).containsExactly("a", "b");
  }

  @Test
  void aQueueThatWouldDeadLetterEveryRetryIsUnusable() {
    RABBIT.create(route.legacy, Map.of("x-max-length", 2, "x-overflow", "reject-publish-dlx"));

    assertThat(route.create().broker().check())
        .filteredOn(Finding::isError)
        .singleElement()
        .extracting(Finding::text)
        .asString()
        .contains(route.legacy, "each retry");
  }

  @Test
  void aBodyOverTheServersLimitIsUnfitAndOneOverTheClientsDefaultIsMoved() {
    route.create();
    RABBIT.publish(route.source, null, List.of(new byte[65 << 20], new byte[2000], new byte[1]));
    Source source = route.read();
    assertThat(move(source, 1, route.legacy)).containsExactly(CONFIRMED);
    RABBIT.delete(route.legacy);
    limitBodies(1000);
    try {
      assertThat(move(source, 2, route.candidate))
          .containsExactly(
              new SendResult.Unfit(
                  "The body has 2000 bytes, and RabbitMQ's max_message_size is 1000."),
              CONFIRMED);
    } finally {
      limitBodies(128 << 20);
    }
  }

  /** RabbitMQ 3 reads the setting, and 4 its own copy of it. */
  private static void limitBodies(int bytes) {
    SERVER.control(
        "eval",
        "application:set_env(rabbit, max_message_size, %1$d), persistent_term:put(max_message_size, %1$d)."
            .formatted(bytes));
  }

  @Test
  void headersThatOutgrowAFrameAreUnfitAndLaterConfirmsStillMatch() {
    Map<String, Object> nearlyAFrame = Map.of("trace", "x".repeat(131_030));
    route.create().publish(new AMQP.BasicProperties.Builder().headers(nearlyAFrame).build());
    route.publish("next");

    List<SendResult> results = move(route.read("routing_key: original"), 2, route.legacy);

    assertThat(((SendResult.Unfit) results.get(0)).reason()).contains("frame_max is 131072");
    assertThat(results).endsWith(CONFIRMED);
  }

  @Test
  void aRoutingKeyThatGrewTooLongAsTextIsUnfitAndDisturbsNoOtherMessage() {
    byte[] binary = new byte[100];
    Arrays.fill(binary, (byte) 0xff);
    List<Message> messages =
        Stream.of(new String(binary, UTF_8), "paid")
            .<Message>map(
                key -> new RabbitMessage(new byte[1], EncodedProperties.EMPTY, "shop", key))
            .toList();

    try (Sink sink =
        route.create().broker("routing_key: original").liveSink(QueueRef.named(route.legacy))) {
      List<SendResult> results = sink.send(messages).join();

      assertThat(results.get(0)).isInstanceOf(SendResult.Unfit.class);
      assertThat(results).endsWith(CONFIRMED);
    }
  }

  @Test
  void anAlarmDelaysSendsWithoutRepeatingThemOrBlindingTheProbe() {
    route.create();
    // More than the sockets hold, so that the writer itself is stuck.
    RABBIT.publish(route.source, null, List.of(new byte[20 << 20]));
    Broker broker = route.broker("confirm_timeout: 1s");
    Source source = route.read(broker, route.source);
    Batch batch = fetch(source);
    SERVER.control("set_vm_memory_high_watermark", "0");
    try (Sink sink = broker.sink(QueueRef.named(route.shadow))) {
      Waits.forThat("the alarm is reported")
          .untilAsserted(
              () -> assertThat(send(batch, route.legacy)).asString().contains("resource alarm"));
      assertThat(send(batch, route.legacy)).hasOnlyElementsOfType(SendResult.Pending.class);
      Waits.forThat("copies are refused and no longer pile up")
          .until(() -> sink.send(batch.messages()).join().get(0) instanceof SendResult.Refused);
      assertEveryNewConnectionHearsOfTheAlarm(broker, batch.messages());
      source.hold();
      assertThat(broker.check()).noneMatch(Finding::isError);
      assertThat(broker.probe(QueueRef.named(route.legacy)).ready()).isZero();
    } finally {
      SERVER.control("set_vm_memory_high_watermark", "0.4");
    }

    Waits.forThat("it is confirmed").until(() -> send(batch, route.legacy).contains(CONFIRMED));
    assertThat(RABBIT.ready(route.legacy)).isOne();
  }

  /** A channel's first publish races the client's reading thread for a lock, so it takes many. */
  private void assertEveryNewConnectionHearsOfTheAlarm(Broker broker, List<Message> large) {
    Runnable hear =
        () -> {
          try (Sink sink = broker.sink(QueueRef.named(route.shadow))) {
            Waits.forThat("a new connection hears of the alarm")
                .untilAsserted(
                    () ->
                        assertThat(sink.send(large).join()).asString().contains("resource alarm"));
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(hear, work -> new Thread(work).start()))
        .limit(20)
        .toList()
        .forEach(CompletableFuture::join);
  }
}
