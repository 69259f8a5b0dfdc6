package dev.turnout.brokers.rabbitmq.inspection;

import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.RabbitTestRoute;
import dev.turnout.brokers.rabbitmq.SharedRabbitServer;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class InspectingTest {
  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute();

  @Test
  void findsMissingQueuesAndCreatesNone() {
    RABBIT.create(route.source);
    Broker broker = route.broker();

    broker.check();

    assertThat(broker.check())
        .allMatch(finding -> finding.kind() == Finding.Kind.MISSING)
        .extracting(finding -> finding.queue().name())
        .containsExactly(route.legacy, route.candidate, route.shadow, route.dlq);
    assertThatThrownBy(() -> broker.probe(QueueRef.named(route.legacy)))
        .hasMessage("Queue " + route.legacy + " does not exist in virtual host '/'.");
  }

  @Test
  void checkingTakesNoMessage() {
    route.create().publish("a");

    assertThat(route.broker().check()).isEmpty();

    assertThat(RABBIT.next(route.source).getEnvelope().isRedeliver()).isFalse();
  }

  @Test
  void createsDestinationsLikeTheSourceAndKeepsTheShadowAwayFromItsDeadLetters() {
    Map<String, Object> common = Map.of("x-max-priority", 5, "x-message-ttl", 60_000);
    RABBIT.create(route.source, with(common, "x-dead-letter-exchange", "amq.direct"));

    route.create().create();

    // The broker accepts a second declaration only if it equals the first.
    RABBIT.create(route.legacy, deadLettering(common, "amq.direct", route.source));
    RABBIT.create(route.candidate, deadLettering(common, "", route.dlq));
    RABBIT.create(route.shadow, common);
    RABBIT.create(route.dlq);
    assertThat(route.broker().check()).isEmpty();
  }

  @Test
  void createsQuorumQueuesForAQuorumSource() {
    Map<String, Object> quorum = Map.of("x-queue-type", "quorum");
    RABBIT.create(route.source, with(quorum, "x-single-active-consumer", true));

    route.create();

    RABBIT.create(route.legacy, with(quorum, "x-single-active-consumer", true));
    RABBIT.create(route.dlq, quorum);
    assertThatThrownBy(() -> RABBIT.create(route.shadow)).hasStackTraceContaining("inequivalent");
  }

  @Test
  void onVersion4ADeadLetterQueueIsCreatedWithoutADeliveryLimit() {
    var settings = (RabbitSettings) route.settings(SharedRabbitServer.url("app"));
    QueueDeclaration source = new QueueDeclaration(true, false, Map.of("x-queue-type", "quorum"));

    assertThat(QueueTemplate.of(QueueRef.named(route.dlq), settings, source, 4).arguments())
        .isEqualTo(Map.of("x-queue-type", "quorum", "x-delivery-limit", -1));
  }

  @ParameterizedTest
  @CsvSource({"35, classic", "60, quorum", "200, classic", "200, quorum"})
  void seesQueuesWhoseNamesAreTooLongForTheBrokersAnswers(int length, String type) {
    try (RabbitTestRoute lengthy = new RabbitTestRoute("q".repeat(length))) {
      Map<String, Object> kind = type.equals("quorum") ? Map.of("x-queue-type", type) : Map.of();
      RABBIT.create(lengthy.source, with(kind, "x-single-active-consumer", true));

      assertThat(lengthy.create().broker().check()).isEmpty();

      RABBIT.create(lengthy.legacy, with(kind, "x-single-active-consumer", true));
    }
  }

  @Test
  void saysSoWhenALongNameHidesAValue() {
    try (RabbitTestRoute lengthy = new RabbitTestRoute("q".repeat(200))) {
      RABBIT.create(lengthy.source, Map.of("x-message-ttl", 60_000));

      assertThat(findings(lengthy.broker()))
          .contains("names this long")
          .doesNotContain("permission");
      assertThatThrownBy(lengthy::create).hasMessageContaining("names this long");
    }
  }

  @Test
  void discoveryCreatesNoQueue() throws IOException {
    try (RabbitConnection link =
        RabbitConnector.open(
            (RabbitSettings) route.settings(SharedRabbitServer.url("app")), "test")) {
      assertThat(QueueDeclaration.discover(link, route.source, List.of()))
          .isEqualTo(QueueDeclaration.UNKNOWN);
    }
    assertThat(route.broker().check()).anyMatch(found -> found.queue().name().equals(route.source));
  }

  @Test
  void warnsOfQueuesThatLoseMessagesQuietly() {
    RABBIT.create(route.source, Map.of("x-max-priority", 5));
    RABBIT.create(route.legacy, Map.of("x-max-length", 9, "x-dead-letter-exchange", "nowhere"));
    RABBIT.call(channel -> channel.queueDeclare(route.dlq, false, false, true, null));

    assertThat(findings(route.create().broker()))
        .contains(
            "WARNING Queue " + route.legacy + " drops its oldest messages when full",
            "WARNING Queue " + route.legacy + " drops its dead letters, because exchange nowhere",
            "WARNING Queue " + route.legacy + " dead-letters with its own name",
            "WARNING Queue " + route.legacy + " lacks the source's x-max-priority",
            "WARNING Queue " + route.dlq + " is not durable",
            "WARNING Queue " + route.dlq + " is deleted, with its messages")
        .doesNotContain("UNUSABLE");
  }

  @Test
  void warnsOfSettingsThatDifferFromTheSourcesOrDropMessages() {
    RABBIT.create(route.source, Map.of("x-max-priority", 9, "x-single-active-consumer", true));
    RABBIT.create(route.legacy, Map.of("x-queue-type", "quorum", "x-delivery-limit", 3));
    RABBIT.create(
        route.candidate,
        deadLettering(Map.of("x-max-priority", 2, "x-message-ttl", 500), "", "nowhere"));
    RABBIT.create(route.dlq, Map.of("x-message-ttl", 900, "x-max-length", 5));

    assertThat(findings(route.create().broker()))
        .contains(
            route.legacy + " drops a message that goes back more than 3 times",
            route.legacy + " lacks the source's x-single-active-consumer",
            route.candidate + " has x-max-priority 2 where the source has 9",
            route.candidate + " expires messages after 500 ms",
            route.candidate + " drops its dead letters, because queue nowhere",
            route.candidate + " does not dead-letter into " + route.dlq,
            route.dlq + " expires dead letters after 900 ms",
            route.dlq + " drops its oldest messages when full")
        .doesNotContain("UNUSABLE");
  }

  @Test
  void triesThePermissionsForRollbacksAndForItsOwnExchangesAndDeclaresNone() {
    route.create();

    assertThat(findings(route.brokerAt(SharedRabbitServer.url("no-read"))))
        .contains("a rollback cannot reclaim", "`turnout dlq` fails");
    assertThat(
            findings(
                route.brokerAt(SharedRabbitServer.url("no-configure"), "routing_key: original")))
        .contains("UNUSABLE Cannot send to queue " + route.legacy + ": access to exchange");
    assertThat(route.broker("routing_key: original").check()).isEmpty();
    assertThatThrownBy(
            () -> RABBIT.call(channel -> channel.exchangeDeclarePassive("turnout." + route.legacy)))
        .hasStackTraceContaining("no exchange");
  }

  @ParameterizedTest
  @CsvSource({"1, UNUSABLE", "20, WARNING"})
  void reportsADeliveryLimitThatDrops(int limit, String kind) {
    RABBIT.create(route.source, Map.of("x-queue-type", "quorum", "x-delivery-limit", limit));

    assertThat(findings(route.create().broker()))
        .startsWith(kind + " Queue " + route.source + " has a delivery limit of " + limit);
  }

  @Test
  void refusesAStreamAsSourceAndAShadowThatDeadLettersIntoProduction() {
    route.create();
    RABBIT.delete(route.source);
    RABBIT.delete(route.shadow);
    RABBIT.create(route.source, Map.of("x-queue-type", "stream"));
    RABBIT.create(route.shadow, deadLettering(Map.of(), "", route.source));

    assertThat(findings(route.broker()))
        .contains(
            "UNUSABLE Queue " + route.source + " is a stream",
            "UNUSABLE Queue " + route.shadow + " dead-letters into " + route.source);
  }

  @Test
  void knowsTheAgeOnlyOfWhatItSentItself() {
    route.create().publish("a", "b");
    Broker broker = route.broker();
    QueueRef legacy = QueueRef.named(route.legacy);
    assertThat(broker.probe(legacy)).isEqualTo(new QueueState(0L, null, null, 0, Duration.ZERO));
    assertThat(broker.probe(QueueRef.named(route.source)))
        .isEqualTo(new QueueState(2L, null, null, 0, null));

    RabbitTestRoute.move(route.read(broker, route.source), 2, route.legacy);

    assertThat(broker.probe(legacy).age()).isPositive();
  }

  private static String findings(Broker broker) {
    return broker.check().stream()
        .map(finding -> finding.kind() + " " + finding.text())
        .collect(Collectors.joining("\n"));
  }

  private static Map<String, Object> deadLettering(
      Map<String, Object> arguments, String exchange, String key) {
    return with(
        with(arguments, "x-dead-letter-exchange", exchange), "x-dead-letter-routing-key", key);
  }

  private static Map<String, Object> with(Map<String, Object> given, String name, Object value) {
    Map<String, Object> arguments = new HashMap<>(given);
    arguments.put(name, value);
    return arguments;
  }
}
