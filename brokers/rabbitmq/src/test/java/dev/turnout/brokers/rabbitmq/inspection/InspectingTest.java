package dev.turnout.brokers.rabbitmq.inspection;

import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.inspection.RetryWatch;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.RabbitTestRoute;
import dev.turnout.brokers.rabbitmq.SharedRabbitServer;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.testkit.CurrentVersions;
import dev.turnout.testkit.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    RABBIT.create(
        route.dlq, CurrentVersions.IN_USE ? with(quorum, "x-delivery-limit", -1) : quorum);
    assertThatThrownBy(() -> RABBIT.create(route.shadow)).hasStackTraceContaining("inequivalent");
  }

  @ParameterizedTest
  @CsvSource({"symfony", "celery"})
  void workersThatDeclareTheirQueueFindTheArgumentsOfTheSource(String format) {
    Map<String, Object> arguments =
        deadLettering(Map.of("x-max-priority", 5), "amq.direct", "failed");
    RABBIT.create(route.source, arguments);
    Broker broker = route.broker("format: " + format);

    broker.create(QueueRef.named(route.legacy));

    RABBIT.create(route.legacy, arguments);
    assertThat(findings(broker)).doesNotContain("406");
  }

  @ParameterizedTest
  @CsvSource({"symfony", "celery"})
  void suchWorkersSidesStillLoseNothingAndTheCheckGivesTheirArguments(String format) {
    String kept = route.source + ".rejected";
    RABBIT.create(kept);
    RABBIT.call(channel -> channel.queueBind(kept, "amq.direct", route.source));
    RABBIT.create(
        route.source,
        Map.of(
            "x-dead-letter-exchange",
            "amq.direct",
            "x-max-length",
            1,
            "x-overflow",
            "reject-publish-dlx",
            "x-expires",
            600_000));
    Broker broker = route.broker("format: " + format);
    Stream.of(route.legacy, route.candidate, route.shadow, route.dlq)
        .forEach(queue -> broker.create(QueueRef.named(queue)));

    for (String side : List.of(route.legacy, route.candidate)) {
      RABBIT.publish(side, null, List.of(new byte[1], new byte[1]));
      RABBIT.call(
          channel -> {
            channel.basicReject(
                channel.basicGet(side, false).getEnvelope().getDeliveryTag(), false);
            return true;
          });
      RabbitTestRoute.awaitReady(side, 1);
    }

    RabbitTestRoute.awaitReady(kept, 1);
    RabbitTestRoute.awaitReady(route.dlq, 1);
    assertThat(findings(broker))
        .doesNotContain("UNUSABLE")
        .contains(
            """
            {"x-dead-letter-exchange":"amq.direct","x-dead-letter-routing-key":"%s","x-overflow":"reject-publish"}."""
                .formatted(route.source));
  }

  @Test
  void aWatchSeesARetryThatKeepsFailingAndCostsItNoDelivery() throws Exception {
    assumeTrue(CurrentVersions.IN_USE, "delayed retries came with RabbitMQ 4.3");
    RABBIT.create(
        route.legacy,
        Map.of(
            "x-queue-type",
            "quorum",
            "x-delivery-limit",
            0,
            "x-delayed-retry-type",
            "all",
            "x-delayed-retry-min",
            300));
    Broker broker = route.broker();
    AtomicInteger runs = new AtomicInteger();
    try (Connection connection = SharedRabbitServer.SERVER.connect()) {
      Channel failing = connection.createChannel();
      failing.basicConsume(
          route.legacy,
          (tag, delivery) -> {
            failing.basicNack(delivery.getEnvelope().getDeliveryTag(), false, true);
            runs.incrementAndGet();
          },
          tag -> {});
      RABBIT.publish(route.legacy, null, List.of(new byte[1]));
      Waits.forThat("it has failed twice").until(() -> runs.get() > 1);

      int before;
      try (RetryWatch watch = broker.watchRetries(QueueRef.named(route.legacy))) {
        Waits.forThat("the watch sees it").until(watch::hasSeenOne);
        before = runs.get();
      }

      Waits.forThat("its consumer gets it again").until(() -> runs.get() > before + 1);
    }
  }

  @Test
  void sidesInheritDelayedRetriesAndAreNotDrainedWhileOneWaits() {
    assumeTrue(CurrentVersions.IN_USE, "delayed retries came with RabbitMQ 4.3");
    Map<String, Object> arguments =
        Map.of(
            "x-queue-type", "quorum",
            "x-consumer-timeout", 600_000,
            "x-delayed-retry-type", "all",
            "x-delayed-retry-min", 2000,
            "x-delayed-retry-max", 3000);
    RABBIT.create(route.source, arguments);
    Broker broker = route.create().broker("drained_after: 1s");
    RABBIT.create(route.legacy, arguments);
    QueueRef legacy = QueueRef.named(route.legacy);
    assertThat(broker.uncountedDelay(legacy)).isEqualTo(Duration.ofSeconds(3));
    BooleanSupplier drained = broker.drained(legacy);

    RABBIT.publish(route.legacy, null, List.of(new byte[1]));
    RABBIT.call(channel -> channel.basicGet(route.legacy, /* autoAck= */ false));
    RabbitTestRoute.awaitReady(route.legacy, 0);
    Waits.forThat("the retry is due")
        .until(
            () -> {
              assertThat(drained.getAsBoolean()).isFalse();
              return RABBIT.ready(route.legacy) == 1;
            });

    RABBIT.next(route.legacy);
    Waits.forThat("it is drained").until(drained::getAsBoolean);
  }

  @ParameterizedTest
  @CsvSource({"all, 5000, 5000", "failed, , 1000", "disabled, 5000, 0"})
  void aSideKeepsTheSourcesRetryDelay(String type, Long most, long millis) {
    var settings = (RabbitSettings) route.settings(SharedRabbitServer.url("app"));
    Map<String, Object> delaying =
        Map.of("x-delayed-retry-type", type, "x-delayed-retry-min", 1000L);
    QueueDeclaration source =
        new QueueDeclaration(
            true, false, most == null ? delaying : with(delaying, "x-delayed-retry-max", most));

    assertThat(QueueTemplate.of(QueueRef.named(route.legacy), settings, source, 4).retryDelay())
        .isEqualTo(Duration.ofMillis(millis));
  }

  @Test
  void warnsOfADeadLetterQueueThatHidesWhatWasRead() {
    assumeTrue(CurrentVersions.IN_USE, "delayed retries came with RabbitMQ 4.3");
    RABBIT.create(
        route.dlq,
        Map.of(
            "x-queue-type", "quorum", "x-delayed-retry-type", "all", "x-delayed-retry-min", 900));

    assertThat(findings(route.create().broker())).contains(route.dlq + " hides the letters");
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

      // RabbitMQ 4 gives every quorum queue a delivery limit.
      assertThat(lengthy.create().broker("delayed_retry_max: 0s").check())
          .allMatch(found -> found.text().matches(".*(limit of 20|more than 20 times).*"));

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
        .contains("UNUSABLE Cannot send to queue " + route.legacy, "access to exchange");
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
