package dev.turnout.brokers.rabbitmq;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.LatchSlot;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.CurrentVersions;
import dev.turnout.testkit.Waits;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PermissionsTest {
  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute();
  private final QueueRef candidate = QueueRef.named(route.candidate);
  private final String retries = route.candidate + ".retry.1s";

  @ParameterizedTest
  @CsvSource({"classic, routing_key: original", "quorum, ordered: true"})
  void theDocumentedRightsAreEnoughForEverything(String type, String setting) {
    RABBIT.create(route.source, Map.of("x-queue-type", type));
    RABBIT.create(retries, Map.of("x-queue-type", type));
    Broker broker = route.brokerAt(SharedRabbitServer.url("documented"), setting);
    Stream.of(route.dlq, route.legacy, route.candidate, route.shadow)
        .forEach(queue -> broker.create(QueueRef.named(queue)));
    assertThat(broker.check())
        .noneMatch(Finding::isError)
        .noneMatch(found -> found.text().contains("permission"));
    Waits.forThat("it is empty").until(() -> broker.probe(candidate).isEmpty());
    assertThat(broker.isHeld(QueueRef.named(route.source))).isFalse();

    route.publish("a");
    assertThat(move(route.read(broker, route.source), 1, route.candidate))
        .containsExactly(SendResult.CONFIRMED);

    LatchSlot latch = broker.latch(candidate);
    latch.check();
    latch.write("held.a");
    latch.write("held.b");
    assertThat(broker.latch(candidate).read()).isEqualTo("held.b");

    RABBIT.publish(retries, null, List.of(new byte[1]));
    Waits.forThat("both count").until(() -> Objects.equals(broker.probe(candidate).total(), 2L));
    try (Source backlog = broker.backlog(candidate)) {
      assertThat(move(backlog, 2, route.legacy)).containsOnly(SendResult.CONFIRMED);
    }

    RABBIT.publish(route.dlq, null, List.of(new byte[1]));
    try (DeadLetterReader letters = broker.openDeadLetters(QueueRef.named(route.dlq))) {
      assertThat(letters.next()).hasSize(1);
    }
  }

  @Test
  void forbiddenRetriesAreNotAbsentAndDoNotHoldUpTheRestOfAReclaim() {
    route.create();
    RABBIT.create(retries);
    RABBIT.publish(retries, null, List.of(new byte[1]));
    RABBIT.publish(route.candidate, null, List.of(new byte[1]));
    Broker broker = route.brokerAt(SharedRabbitServer.url("no-retries"));
    assertThat(broker.check())
        .noneMatch(Finding::isError)
        .anyMatch(found -> found.text().contains(retries));

    assertThat(broker.probe(candidate).ready()).isOne();
    try (Source backlog = broker.backlog(candidate)) {
      assertThat(move(backlog, 1, route.legacy)).containsExactly(SendResult.CONFIRMED);
    }

    assertThatThrownBy(() -> broker.backlog(candidate)).hasMessageContaining(retries);
    if (CurrentVersions.IN_USE) {
      // An ordered route's first step would not wait for a side that needs the operator.
      assertThatThrownBy(() -> broker.probe(candidate))
          .hasMessageContaining(retries)
          .isInstanceOfSatisfying(
              BrokerException.class, e -> assertThat(e.needsOperator()).isFalse());
    } else {
      assertThat(broker.probe(candidate).total()).isOne();
    }
  }

  @Test
  void aForbiddenSideIsNeitherMissingNorEmpty() {
    assumeTrue(CurrentVersions.IN_USE, "older servers let anyone look at a queue");
    Broker broker = route.create().brokerAt(SharedRabbitServer.url("no-legacy"));

    assertThat(broker.check())
        .filteredOn(Finding::isError)
        .singleElement()
        .returns(Finding.Kind.UNUSABLE, Finding::kind)
        .matches(found -> found.text().contains(route.legacy + "; grant read"));
    assertThatThrownBy(() -> broker.probe(QueueRef.named(route.legacy)))
        .hasMessageContaining("may not look at");
  }
}
