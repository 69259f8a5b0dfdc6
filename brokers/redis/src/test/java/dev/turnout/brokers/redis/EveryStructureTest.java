package dev.turnout.brokers.redis;

import static dev.turnout.brokers.redis.RedisTestRoute.next;
import static dev.turnout.brokers.redis.RedisTestRoute.sendAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult.Confirmed;
import dev.turnout.brokers.routing.SendResult.Gone;
import dev.turnout.brokers.routing.SendResult.Refused;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.messages.PlainMessage;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(RedisConvention.class)
class EveryStructureTest {
  private final RedisTestRoute route;

  EveryStructureTest(RedisConvention convention) {
    route = new RedisTestRoute(convention);
  }

  @AfterEach
  void close() {
    route.close();
  }

  @Test
  void movesInOrderAndMeasuresTheQueues() {
    route.add(route.source, "a", "b", "c");
    assertThat(route.broker.check()).isEmpty();

    assertThat(route.route()).containsExactly("a", "b", "c");

    assertThat(route.broker.probe(route.source).ready()).isZero();
    assertThat(route.broker.probe(route.source).age()).isZero();
    assertThat(route.broker.probe(route.legacy).ready()).isEqualTo(3);
    assertThat(route.consume(route.legacy)).containsExactly("a", "b", "c");
    assertThat(route.consume(route.legacy)).isEmpty();
  }

  @Test
  void keepsEveryByteThroughAMoveACopyAndTheStore() {
    byte[] body = new byte[256];
    IntStream.range(0, 256).forEach(i -> body[i] = (byte) i);
    route.broker.create(route.source);
    try (Sink producer = route.broker.sink(route.source);
        Sink shadow = route.broker.sink(route.shadow);
        Source source = route.broker.source(route.source)) {
      producer.send(List.of(new PlainMessage(body, Map.of(), Map.of()))).join();
      Batch batch = next(source);
      sendAll(batch, route.legacy);
      Message read = batch.messages().get(0);
      shadow.send(List.of(route.broker.restore(read.body(), read.metadata()))).join();
    }
    for (QueueRef queue : List.of(route.legacy, route.shadow)) {
      try (Source worker = route.broker.source(queue)) {
        assertThat(next(worker).messages()).extracting(Message::body).containsExactly(body);
      }
    }
  }

  @Test
  void aRouterThatDiesHoldsNothingAndOnlyOneOfTwoMovesAMessage() {
    route.add(route.source, "a", "b");
    try (Source slow = route.broker.source(route.source)) {
      Batch late = next(slow);
      assertThat(route.route()).containsExactly("a", "b");
      route.add(route.source, "c");

      assertThat(sendAll(late, route.candidate)).containsExactly(new Gone(), new Gone());
      late.settle().join();
    }
    assertThat(route.consume(route.candidate)).isEmpty();
    assertThat(route.route()).containsExactly("c");
  }

  @Test
  void aRefusedMessageStaysInTheSourceWhileThoseAroundItMove() {
    route.add(route.source, "a", "b", "c", "d");
    route.redis.call("SET", route.key(route.candidate), "not a queue");
    try (Source source = route.broker.source(route.source)) {
      Batch batch = next(source);
      List<Send> sends =
          IntStream.range(0, 4)
              .mapToObj(
                  i -> new Send(batch.messages().get(i), i == 1 ? route.candidate : route.legacy))
              .toList();
      assertThat(batch.send(sends).join())
          .hasExactlyElementsOfTypes(
              Confirmed.class, Refused.class, Confirmed.class, Confirmed.class);
    }
    assertThat(route.broker.check())
        .extracting(Finding::kind, Finding::queue)
        .containsExactly(tuple(Finding.Kind.UNUSABLE, route.candidate));
    assertThat(route.consume(route.legacy)).containsExactly("a", "c", "d");
    assertThat(route.route()).containsExactly("b");
  }

  @Test
  void goesOnMovingWhenMemoryIsFullButRefusesCopies() {
    route.add(route.source, "a");
    route.redis.call("CONFIG", "SET", "maxmemory", 1);
    try (Sink shadow = route.broker.sink(route.shadow)) {
      assertThat(route.route()).containsExactly("a");
      assertThat(shadow.send(List.of(PlainMessage.of("a"))).join())
          .hasExactlyElementsOfTypes(Refused.class);
    } finally {
      route.redis.call("CONFIG", "SET", "maxmemory", 0);
    }
    assertThat(route.consume(route.legacy)).containsExactly("a");
  }

  @Test
  void boundsABatchInBytes() {
    String large = "x".repeat(5 * 1024 * 1024);
    route.add(route.source, large + 1, large + 2, large + 3);

    assertThat(route.consume(route.source)).hasSize(2);
    assertThat(route.consume(route.source)).hasSize(1);
  }
}
