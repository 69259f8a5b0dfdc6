package dev.turnout.brokers.rabbitmq.client;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.fetch;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static dev.turnout.brokers.routing.SendResult.CONFIRMED;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.GetResponse;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.rabbitmq.RabbitTestRoute;
import dev.turnout.brokers.rabbitmq.SharedRabbitServer;
import dev.turnout.brokers.rabbitmq.internal.HeaderTable;
import dev.turnout.brokers.rabbitmq.internal.RawFrameHandler;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.CurrentVersions;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Date;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ForwardingTest {
  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute().create();

  @Test
  void keepsEveryPropertyAndTypedHeader() {
    Map<String, Object> headers =
        Map.of(
            "text",
            "Zoë",
            "long",
            9007199254740993L,
            "short",
            (short) 7,
            "price",
            new BigDecimal("1.50"),
            "when",
            new Date(1_700_000_000_000L),
            "nested",
            Map.of("list", List.of(1, true, 2.5)));
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties(
            "application/json",
            "utf-8",
            headers,
            2,
            3,
            "c-1",
            "replies",
            "600000",
            "m-1",
            new Date(1_700_000_000_000L),
            "order.paid",
            null,
            "shop",
            "cluster");
    route.publish(properties);
    route.publish(properties);
    GetResponse unrouted = RABBIT.next(route.source);

    Batch batch = fetch(route.read());
    Message message = batch.messages().get(0);
    assertThat(RabbitTestRoute.send(batch, route.legacy)).containsExactly(CONFIRMED);

    assertThat(RABBIT.next(route.legacy).getProps()).isEqualTo(unrouted.getProps());
    assertThat(message.headers())
        .containsAllEntriesOf(
            Map.of(
                "text", "Zoë", "long", "9007199254740993", "price", "1.50", "when", "1700000000"));
    assertThat(message.properties())
        .containsAllEntriesOf(
            Map.of("message_id", "m-1", "type", "order.paid", "priority", "3", "app_id", "shop"))
        .containsEntry("routing_key", route.source)
        .doesNotContainKey("user_id");
  }

  @Test
  void keepsBytesThatTheClientLibraryWouldAlterOrChokeOn() {
    HexFormat hex = HexFormat.of();
    byte[] deep = {'V'};
    for (int level = 0; level < 40; level++) {
      deep =
          ByteBuffer.allocate(5 + deep.length)
              .put((byte) 'A')
              .putInt(deep.length)
              .put(deep)
              .array();
    }
    var a = new HeaderTable.Entry("a", hex.parseHex("69ffffffff"));
    var nested = new HeaderTable.Entry("deep", deep);
    var z = new HeaderTable.Entry("z", hex.parseHex("42ff"));
    // RabbitMQ 4 sorts the headers by name.
    var entries = CurrentVersions.IN_USE ? List.of(a, nested, z) : List.of(z, a, nested);
    EncodedProperties sent =
        EncodedProperties.EMPTY
            .with(AmqpProperty.CORRELATION_ID, hex.parseHex("04fffe80c3"))
            .with(new HeaderTable(entries));
    route.publish(RawFrameHandler.verbatim(sent));
    Broker broker = route.broker();

    assertThat(move(route.read(broker, route.source), 1, route.legacy)).containsExactly(CONFIRMED);

    var arrived = (RabbitMessage) fetch(route.read(broker, route.legacy)).messages().get(0);
    assertThat(arrived.wireProperties().bytes()).isEqualTo(sent.bytes());
    assertThat(arrived.headers()).isEqualTo(Map.of("z", "255", "a", "4294967295"));
    assertThat(broker.restore(arrived.body(), arrived.metadata()))
        .usingRecursiveComparison()
        .isEqualTo(arrived);
  }

  @Test
  void aCcHeaderRoutesNoSecondCopy() {
    route.publish(headers(Map.of("CC", List.of(route.shadow))));

    move(route.read(), 1, route.legacy);

    assertThat(RABBIT.next(route.legacy).getProps().getHeaders())
        .hasToString("{x-turnout-cc=[" + route.shadow + "]}");
    assertThat(RABBIT.ready(route.shadow)).isOne();
  }

  @Test
  void aCcHeaderDoesNotHideAMissingDestination() {
    route.publish(headers(Map.of("CC", List.of(route.shadow))));
    RABBIT.delete(route.legacy);

    assertThat(RabbitTestRoute.send(fetch(route.read()), route.legacy))
        .containsExactly(new SendResult.Refused("Queue " + route.legacy + " does not exist."));
  }

  @Test
  void anotherLoginsUserIdIsRefusedAndDisturbsNoOtherMessage() {
    route.publish("before");
    route.publish(fromGuest());
    route.publish("after");

    List<SendResult> results = move(route.read(), 3, route.legacy);

    assertThat(results).startsWith(CONFIRMED).endsWith(CONFIRMED);
    assertThat(((SendResult.Refused) results.get(1)).reason())
        .contains("user_id guest", "impersonator", "user_id: header");
    assertThat(RABBIT.take(route.legacy)).containsExactly("before", "after");
  }

  @Test
  void anImpersonatorKeepsTheUserId() {
    route.publish(fromGuest());

    move(
        route.read(route.brokerAt(SharedRabbitServer.url("proxy")), route.source), 1, route.legacy);

    assertThat(RABBIT.next(route.legacy).getProps().getUserId()).isEqualTo("guest");
  }

  @Test
  void theUserIdCanTravelInAHeaderThatProducersCannotSet() {
    route.publish(fromGuest());
    route.publish(headers(Map.of("x-turnout-user-id", "admin")));

    move(route.read("user_id: header"), 2, route.legacy);

    AMQP.BasicProperties moved = RABBIT.next(route.legacy).getProps();
    assertThat(moved.getUserId()).isNull();
    assertThat(moved.getHeaders()).hasToString("{x-turnout-user-id=guest}");
    assertThat(RABBIT.next(route.legacy).getProps().getHeaders()).isNull();
  }

  @Test
  void theOriginalRoutingKeySurvivesEvenWhenTheQueueIsMadeAgain() {
    RABBIT.call(
        channel -> {
          channel.queueBind(route.source, "amq.topic", route.source + "-event.*");
          channel.basicPublish("amq.topic", route.source + "-event.paid", null, new byte[0]);
          return true;
        });
    Batch batch = fetch(route.read("routing_key: original"));
    assertThat(RabbitTestRoute.send(batch, route.legacy)).containsExactly(CONFIRMED);
    RABBIT.delete(route.legacy);
    assertThat(RabbitTestRoute.send(batch, route.legacy))
        .hasOnlyElementsOfType(SendResult.Refused.class);
    assertThat(RabbitTestRoute.send(batch, route.legacy))
        .hasOnlyElementsOfType(SendResult.Refused.class);
    RABBIT.create(route.legacy);

    assertThat(RabbitTestRoute.send(batch, route.legacy)).containsExactly(CONFIRMED);

    GetResponse arrived = RABBIT.next(route.legacy);
    assertThat(arrived.getEnvelope().getRoutingKey()).isEqualTo(route.source + "-event.paid");
    assertThat(arrived.getProps().getHeaders()).hasToString("{x-turnout-exchange=amq.topic}");
  }

  @Test
  void aCopyLosesReplyToAndAPlainMessageBecomesPersistent() {
    route.publish(new AMQP.BasicProperties.Builder().replyTo("back").messageId("m-1").build());
    Broker broker = route.broker();
    Message delivered = fetch(route.read(broker, route.source)).messages().get(0);
    Message plain =
        new PlainMessage(new byte[0], Map.of("k", "v"), Map.of("type", "t", "group_id", "7"));
    Message unfit = new PlainMessage(new byte[0], Map.of(), Map.of("type", "t".repeat(256)));

    try (Sink sink = broker.sink(QueueRef.named(route.shadow))) {
      List<SendResult> results = sink.send(List.of(delivered, unfit, plain)).join();
      assertThat(results).startsWith(CONFIRMED).endsWith(CONFIRMED);
      assertThat(results.get(1)).isInstanceOf(SendResult.Unfit.class);
    }

    AMQP.BasicProperties copy = RABBIT.next(route.shadow).getProps();
    assertThat(copy.getHeaders()).hasToString("{x-turnout-shadow=" + route.shadow + "}");
    assertThat(copy.builder().headers(null).build())
        .isEqualTo(new AMQP.BasicProperties.Builder().messageId("m-1").build());
    AMQP.BasicProperties made = RABBIT.next(route.shadow).getProps();
    assertThat(List.of(made.getDeliveryMode(), made.getType(), made.getHeaders().get("k")))
        .hasToString("[2, t, v]");
  }

  private static AMQP.BasicProperties fromGuest() {
    return new AMQP.BasicProperties.Builder().userId("guest").build();
  }

  private static AMQP.BasicProperties headers(Map<String, Object> headers) {
    return new AMQP.BasicProperties.Builder().headers(headers).build();
  }
}
