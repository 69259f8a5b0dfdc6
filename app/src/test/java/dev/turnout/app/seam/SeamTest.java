package dev.turnout.app.seam;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.testkit.TestBroker;
import dev.turnout.testkit.Waits;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What the methods of {@link Broker} promise, on every broker and layout, with no router. */
@ParameterizedClass(name = "{0} {1}")
@MethodSource("layouts")
class SeamTest {
  /** A queue is only a name on these, so an unused one is empty and none can be missing. */
  private static final Set<TestBroker> EVERY_NAME_EXISTS =
      Set.of(
          TestBroker.REDIS,
          TestBroker.BEANSTALKD,
          TestBroker.POSTGRESQL,
          TestBroker.MARIADB,
          TestBroker.SQLITE);

  private final TestBroker kind;
  private final SeamRoute route;
  private final Broker broker;

  SeamTest(TestBroker kind, String layout) {
    this.kind = kind;
    route = new SeamRoute(kind.fixture(layout));
    broker = route.broker;
  }

  /** {@code -Dbrokers=redis,sqlite} selects some. */
  static Stream<Arguments> layouts() {
    String wanted = System.getProperty("brokers");
    return Stream.of(TestBroker.values())
        .filter(kind -> wanted == null || List.of(wanted.split(",")).contains(kind.label()))
        .flatMap(kind -> kind.layouts.stream().map(layout -> Arguments.of(kind, layout)));
  }

  @AfterEach
  void close() {
    route.close();
  }

  @Test
  void aMissingQueueIsNeverEmpty() {
    route.create(route.legacy);

    if (EVERY_NAME_EXISTS.contains(kind)) {
      assertThat(broker.probe(route.candidate).isEmpty()).isTrue();
      return;
    }
    assertThat(broker.check())
        .anyMatch(
            found -> found.kind() == Finding.Kind.MISSING && found.queue().equals(route.candidate));
    assertThatThrownBy(() -> broker.probe(route.candidate)).isInstanceOf(BrokerException.class);
    assertThatThrownBy(() -> broker.drained(route.candidate).getAsBoolean())
        .isInstanceOf(BrokerException.class);
  }

  @Test
  void creatingAQueueAgainKeepsItsMessages() {
    route.create(route.legacy, route.candidate, route.dlq);
    List<String> bodies = route.publish(route.candidate, 2);

    broker.create(route.candidate);

    assertThat(broker.check()).noneMatch(Finding::isError);
    awaitReady(2);
    assertThat(route.take(route.candidate, 2)).containsExactlyInAnyOrderElementsOf(bodies);
  }

  @Test
  void aProbeCountsAndTakesNothing() {
    route.create(route.candidate);
    List<String> bodies = route.publish(route.candidate, 3);

    awaitReady(3);

    assertThat(broker.probe(route.candidate).isEmpty()).isFalse();
    assertThat(broker.drained(route.candidate).getAsBoolean()).isFalse();
    assertThat(route.take(route.candidate, 3)).containsExactlyInAnyOrderElementsOf(bodies);
  }

  @Test
  void theCapabilitiesAreTrueOfAnIdleQueue() {
    route.create(route.candidate);
    var capabilities = route.settings.capabilities();

    assertThat(capabilities.keepsKeyOrder()).isEqualTo(route.fixture.ordered());
    if (capabilities.countsEveryConsumer()) {
      assertThat(broker.probe(route.candidate).consumers()).isZero();
    }
    BooleanSupplier drained = broker.drained(route.candidate);
    assertThat(drained.getAsBoolean()).isEqualTo(capabilities.drainedAfter().isZero());
  }

  @Test
  void anotherClientReadsTheLastLatchAndNoConsumerGetsIt() {
    route.create();
    LatchSlot latch = broker.latch(route.source);
    String longest = "a.1".repeat(20).substring(0, LatchSlot.MOST_CHARACTERS);

    latch.check();
    assertThat(latch.read()).isNull();
    latch.write("first.1");
    latch.write(longest);

    try (Broker other = route.settings.open()) {
      Waits.forThat("the latch is read").until(other.latch(route.source)::read, longest::equals);
    }
    assertThat(route.fixture.take(route.source.name())).isEmpty();
  }

  @Test
  void aRestoredMessageIsTheOriginalAndALiveSinkKeepsItsBody() {
    route.create(route.legacy, route.candidate);
    List<String> bodies = route.publish(route.source, 1);
    Message original;
    try (Source source = broker.source(route.source)) {
      original = SeamRoute.next(source).messages().get(0);
    }

    Message restored = broker.restore(original.body(), original.metadata());

    assertThat(restored.body()).isEqualTo(original.body());
    assertThat(restored.headers()).isEqualTo(original.headers());
    assertThat(restored.metadata()).isEqualTo(original.metadata());
    try (Sink sink = broker.liveSink(route.legacy)) {
      assertThat(sink.send(List.of(restored)).join())
          .singleElement()
          .isInstanceOf(SendResult.Confirmed.class);
    }
    assertThat(route.take(route.legacy, 1)).isEqualTo(bodies);
  }

  @Test
  void aMessageThatWasNotSettledComesAgainAndThenMovesWhole() {
    route.create(route.legacy, route.candidate);
    List<String> bodies = route.publish(route.source, 1);
    try (Source first = broker.source(route.source)) {
      SeamRoute.next(first);
    }

    try (Source second = broker.source(route.source)) {
      moveOneToLegacy(second);
    }

    assertThat(route.take(route.legacy, 1)).isEqualTo(bodies);
  }

  @Test
  void aBacklogMovesWhole() {
    route.create(route.legacy, route.candidate);
    List<String> bodies = route.publish(route.candidate, 1);

    try (Source backlog = broker.backlog(route.candidate)) {
      moveOneToLegacy(backlog);
    }

    assertThat(route.take(route.legacy, 1)).isEqualTo(bodies);
    awaitReady(0);
  }

  @Test
  void onlyNewDeadLettersAreCounted() {
    route.create(route.dlq);
    route.publish(route.dlq, 1);
    DeadLetterCounter counter = broker.deadLetterCounter(route.dlq);
    DeadLetterCounter.Arrivals start = counter.since(null);

    route.publish(route.dlq, 2);

    assertThat(start.count()).isZero();
    Waits.forThat("two are counted").until(() -> counter.since(start.cursor()).count() == 2);
  }

  @Test
  void deadLettersStayUnderTheirIdsUntilTheyAreRemoved() {
    route.create(route.dlq);
    List<String> bodies = route.publish(route.dlq, 2);

    List<DeadLetter> listed = readDeadLetters(false);
    // Letters that a reader held can take a moment to return.
    Waits.forThat("none is held")
        .until(() -> Long.valueOf(2).equals(broker.probe(route.dlq).ready()));
    List<DeadLetter> removed = readDeadLetters(true);

    assertThat(listed)
        .map(letter -> new String(letter.message().body(), UTF_8))
        .containsExactlyInAnyOrderElementsOf(bodies);
    assertThat(removed)
        .map(DeadLetter::id)
        .containsExactlyInAnyOrderElementsOf(listed.stream().map(DeadLetter::id).toList());
    // For a few seconds, a client that saw letters distrusts a quorum queue's count of none.
    try (Broker later = route.settings.open();
        DeadLetterReader reader = later.openDeadLetters(route.dlq)) {
      assertThat(reader.next().isEmpty()).isEqualTo(reader.removes());
    }
  }

  private List<DeadLetter> readDeadLetters(boolean remove) {
    List<DeadLetter> all = new ArrayList<>();
    try (DeadLetterReader reader = broker.openDeadLetters(route.dlq)) {
      for (List<DeadLetter> page = reader.next(); !page.isEmpty(); page = reader.next()) {
        all.addAll(page);
        if (remove) {
          reader.remove(page);
        }
      }
    }
    return all;
  }

  private void moveOneToLegacy(Source source) {
    Batch batch = SeamRoute.next(source);
    List<Send> sends = batch.messages().stream().map(one -> new Send(one, route.legacy)).toList();
    assertThat(await(source, batch.send(sends)))
        .singleElement()
        .isInstanceOf(SendResult.Confirmed.class);
    assertThat(await(source, batch.settle())).isTrue();
  }

  /** A source may make progress only while it is called. */
  private static <T> T await(Source source, CompletableFuture<T> answer) {
    Waits.forThat("the broker answers")
        .until(
            () -> {
              source.hold();
              return answer.isDone();
            });
    return answer.join();
  }

  private void awaitReady(long count) {
    Waits.forThat(count + " are ready")
        .until(() -> Long.valueOf(count).equals(broker.probe(route.candidate).ready()));
  }
}
