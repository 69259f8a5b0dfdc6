package dev.turnout.brokers.rabbitmq.inspection;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.awaitReady;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.fetch;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.send;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.Channel;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.RabbitTestRoute;
import dev.turnout.brokers.rabbitmq.SharedRabbitServer;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumingTest {
  private static final Duration MOMENT = Duration.ofMillis(300);

  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute();

  @ParameterizedTest
  @ValueSource(strings = {"classic", "quorum"})
  void movesABacklogInOrderAndLeavesNothing(String type) {
    RABBIT.create(route.source, Map.of("x-queue-type", type));
    String[] bodies = numbers(3000);
    route.create().publish(bodies);

    try (Source source = route.read()) {
      assertThat(move(source, 3000, route.legacy)).containsOnly(SendResult.CONFIRMED);
    }

    assertThat(RABBIT.take(route.legacy)).containsExactly(bodies);
    assertThat(route.read().fetch(MOMENT)).isNull();
  }

  @Test
  void prefetchesFewLargeMessagesAndWidensWhenSmallOnesFollow() {
    route.create();
    RABBIT.publish(route.source, null, List.of(new byte[1 << 20]));
    route.publish(numbers(100));
    Source source = route.read();
    move(source, 1, route.legacy);

    List<Batch> narrow = take(source, 7);
    assertThat(source.fetch(MOMENT)).isNull();
    narrow.forEach(batch -> batch.settle().join());

    take(source, 93);
    assertThat(RABBIT.ready(route.source)).isZero();
  }

  @Test
  void holdsABoundedNumberOfBytes() {
    route.create().publish("small, so that the prefetch is wide");
    RABBIT.publish(route.source, null, Collections.nCopies(26, new byte[1 << 20]));
    Source source = route.read();
    move(source, 1, route.legacy);

    List<Batch> open = take(source, 8);
    assertThat(source.fetch(MOMENT)).isNull();

    open.forEach(batch -> batch.settle().join());
    assertThat(move(source, 18, route.legacy)).hasSize(18);
  }

  @ParameterizedTest
  @ValueSource(strings = {"classic", "quorum"})
  void aLongHoldCancelsAndAFetchResumes(String type) {
    RABBIT.create(route.source, Map.of("x-queue-type", type));
    route.create().publish("held");
    Source source = route.read();
    Batch batch = fetch(source);

    Waits.forThat("the consumer is gone")
        .until(
            () -> {
              source.hold();
              return RABBIT.call(channel -> channel.consumerCount(route.source)) == 0
                  || type.equals("quorum") && isCancelled();
            });
    route.publish("later");
    awaitReady(route.source, 1);
    send(batch, route.legacy);
    batch.settle().join();
    move(source, 1, route.legacy);

    assertThat(RABBIT.take(route.legacy)).containsExactly("held", "later");
  }

  /** A quorum queue counts a cancelled consumer for as long as it holds messages. */
  private boolean isCancelled() {
    return !SharedRabbitServer.SERVER
        .control("list_consumers", "queue_name", "activity_status")
        .contains(route.source + "\tup");
  }

  @Test
  void aStoppedSourceGivesWhatHadArrivedAndNothingMore() {
    route.create().publish(numbers(31));
    Source source = route.read("prefetch: 10");
    move(source, 1, route.legacy);
    Batch first = fetch(source);
    awaitReady(route.source, 20);

    source.stop();

    first.settle().join();
    int rest = 10 - first.messages().size();
    assertThat(move(source, rest, route.legacy)).hasSize(rest);
    assertThat(source.fetch(MOMENT)).isNull();
    source.close();
    assertThat(RABBIT.ready(route.source)).isEqualTo(20);
  }

  @Test
  void closingReturnsOnlyWhatWasNotConfirmed() {
    RABBIT.create(route.legacy, Map.of("x-max-length", 3, "x-overflow", "reject-publish"));
    route.create().publish(numbers(6));
    try (Source source = route.read()) {
      move(source, 1, route.legacy);
      take(source, 5).forEach(batch -> send(batch, route.legacy));
    }

    awaitReady(route.source, 3);
    assertThat(RABBIT.take(route.source)).containsExactly("3", "4", "5");
  }

  @Test
  void aDeletedSourceEndsTheReadingAndItsBatches() {
    route.create().publish("a");
    Source source = route.read();
    Batch batch = fetch(source);

    RABBIT.delete(route.source);

    assertThatThrownBy(() -> fetch(source))
        .isInstanceOf(BrokerException.class)
        .hasMessageContaining("stopped delivering from queue " + route.source);
    assertThatThrownBy(() -> send(batch, route.legacy)).hasCauseInstanceOf(BrokerException.class);
  }

  @Test
  void restartsDuringAnOutageWearOneMessageAndHandItOverBeforeTheLimit() {
    RABBIT.create(route.source, Map.of("x-queue-type", "quorum", "x-delivery-limit", 3));
    route.create().publish(numbers(20));
    RABBIT.delete(route.legacy);
    Broker broker = route.broker();
    List<String> parked = new ArrayList<>();

    for (int restart = 0; restart < 7; restart++) {
      try (Source source = route.read(broker, route.source)) {
        Batch batch = fetch(source);
        assertThat(send(batch, route.legacy)).hasOnlyElementsOfType(SendResult.Refused.class);
        if (send(batch, route.legacy).get(0) instanceof SendResult.Unfit) {
          parked.add(new String(batch.messages().get(0).body(), UTF_8));
          batch.settle().join();
          fetch(source);
        }
      }
      awaitReady(route.source, 20 - parked.size());
    }
    RABBIT.create(route.legacy);
    move(route.read(), 17, route.legacy);

    assertThat(parked).containsExactly("0", "1", "2");
    assertThat(RABBIT.next(route.legacy).getProps().getHeaders()).isNull();
    assertThat(RABBIT.take(route.legacy)).containsExactly(Arrays.copyOfRange(numbers(20), 4, 20));
  }

  @Test
  void anOrderedRouteThatStopsUnderTrafficSendsNoMessageToTheBack() {
    RABBIT.create(route.source, Map.of("x-queue-type", "quorum"));
    Broker broker = route.create().broker("ordered: true");
    AtomicBoolean producing = new AtomicBoolean(true);
    CompletableFuture<Integer> published =
        CompletableFuture.supplyAsync(
            () -> RABBIT.call(channel -> publishWhile(channel, producing)),
            work -> new Thread(work).start());
    List<String> seen = new ArrayList<>();
    try {
      for (int restart = 0; restart < 12; restart++) {
        try (Source source = route.read(broker, route.source)) {
          for (int batches = 0; batches < 5; batches++) {
            settle(fetch(source), seen);
          }
          source.stop();
          Stream.generate(() -> source.fetch(Duration.ZERO))
              .takeWhile(Objects::nonNull)
              .forEach(batch -> settle(batch, seen));
        }
        Waits.forThat("it has let go")
            .until(() -> RABBIT.call(channel -> channel.consumerCount(route.source)) == 0);
      }
    } finally {
      producing.set(false);
    }
    String[] all = numbers(published.join());
    seen.addAll(RABBIT.take(route.source));

    assertThat(seen.stream().distinct().toList()).isEqualTo(List.of(all));
  }

  private int publishWhile(Channel channel, AtomicBoolean producing) throws IOException {
    int count = 0;
    for (; producing.get(); count++) {
      channel.basicPublish("", route.source, null, Integer.toString(count).getBytes(UTF_8));
      LockSupport.parkNanos(1_000_000);
    }
    return count;
  }

  private static void settle(Batch batch, List<String> seen) {
    batch.messages().forEach(message -> seen.add(new String(message.body(), UTF_8)));
    batch.settle().join();
  }

  @Test
  void theActiveConsumerKeepsItsPlace() {
    RABBIT.create(route.source, Map.of("x-queue-type", "quorum", "x-single-active-consumer", true));
    route.create();
    Source first = route.read();
    Source second = route.read();

    route.publish(numbers(50));

    assertThat(move(first, 50, route.legacy)).hasSize(50);
    assertThat(second.fetch(MOMENT)).isNull();
  }

  @ParameterizedTest
  @CsvSource({
    "classic, 4, , , -1",
    "quorum, 3, , , -1",
    "quorum, 4, , , 20",
    "quorum, 4, -1, , -1",
    "quorum, 4, , -1, -1",
    "quorum, 4, 50, , 50",
    "quorum, 4, 50, 5, 5",
    "quorum, 4, -1, 5, 5",
    ", 4, , , 20"
  })
  void theLimitComesFromArgumentPolicyOrServerVersion(
      String type, int version, Long argument, Integer policy, int expected) {
    Map<String, Object> arguments = new HashMap<>();
    arguments.put("x-queue-type", type);
    arguments.put("x-delivery-limit", argument);
    QueueDeclaration queue =
        type == null ? QueueDeclaration.UNKNOWN : new QueueDeclaration(true, false, arguments);

    assertThat(DeliveryLimit.of(queue, version, policy).returns()).isEqualTo(expected);
  }

  /** Fetches exactly that many messages, and settles none. */
  private static List<Batch> take(Source source, int count) {
    List<Batch> open = new ArrayList<>();
    int held = 0;
    while (held < count) {
      open.add(fetch(source));
      held += open.get(open.size() - 1).messages().size();
    }
    assertThat(held).isEqualTo(count);
    return open;
  }

  private static String[] numbers(int count) {
    return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
  }
}
