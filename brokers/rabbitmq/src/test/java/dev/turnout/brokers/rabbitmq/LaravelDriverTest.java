package dev.turnout.brokers.rabbitmq;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.awaitReady;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.rabbitmq.intake.RabbitIntake;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Format;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Jobs as Laravel's RabbitMQ driver publishes, retries and rejects them. */
class LaravelDriverTest {
  private static final String LARAVEL = "format: laravel";
  private static final String JOB =
      "{\"uuid\":\"u-1\",\"job\":\"Ship@fire\",\"retryUntil\":1600000000,\"data\":{}}";

  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute().create();
  private final String exchange = route.source + "-exchange";

  @ParameterizedTest
  @CsvSource({
    "direct, %s,        %s",
    "direct, jobs.%s,   jobs.%s",
    "direct, .%s,       %s",
    "direct, jobs,      jobs",
    "topic,  jobs.%s,   jobs.%s",
    "topic,  jobs.%s,   jobs.#",
    "fanout, %s,        ''"
  })
  void aRetryComesBackExactlyOnce(String type, String pattern, String binding) {
    bind(type, route.source, binding.formatted(route.source));
    String key = pattern.replaceFirst("^[.]", "");
    Broker broker = route.broker(LARAVEL);
    routeOne(broker, key.formatted(route.source));

    // The candidate's worker waits in a delay queue, and legacy's does not.
    String delay = route.candidate + ".delay.1";
    RABBIT.create(
        delay,
        Map.of(
            "x-dead-letter-exchange",
            exchange,
            "x-dead-letter-routing-key",
            key.formatted(route.candidate),
            "x-message-ttl",
            1));
    publish("", delay, 1);
    publish(exchange, key.formatted(route.legacy), 1);

    awaitDepths(2, 0, 0);
  }

  @ParameterizedTest
  @CsvSource({
    "direct, false, '',                     1, 0",
    "direct, true,  '',                     1, 0",
    "topic,  false, '',                     1, 0",
    "topic,  false, 'retry_exchange: none', 0, 1"
  })
  void aUsersOwnBindingDoublesNoRetry(
      String type, boolean toSource, String setting, long inSource, long inLegacy) {
    bind(type, route.source, route.source);
    bind(type, toSource ? route.source : route.legacy, route.legacy);
    routeOne(route.broker(LARAVEL, setting), route.source);

    publish(exchange, route.legacy, 1);

    awaitDepths(inSource, inLegacy, 0);
  }

  @Test
  void aRefusedBindingHoldsTheJobs() {
    bind("direct", route.source, route.source);
    Broker broker = route.brokerAt(SharedRabbitServer.url("queues-only"), LARAVEL);
    publish(exchange, route.source, 0);

    try (Source source = broker.source(QueueRef.named(route.source))) {
      assertThat(RabbitTestRoute.send(RabbitTestRoute.fetch(source), route.legacy))
          .singleElement()
          .isInstanceOfSatisfying(
              SendResult.Refused.class,
              refused -> assertThat(refused.reason()).contains("read on the exchange", exchange));
    }

    awaitDepths(1, 0, 0);
    Broker told =
        route.brokerAt(
            SharedRabbitServer.url("queues-only"), LARAVEL, "retry_exchange: " + exchange);
    assertThat(retryFindings(told)).singleElement().matches(Finding::isError);
  }

  @Test
  void aRefusedBindingHoldsNoOtherPublishersJobs() {
    bind("direct", route.source, route.source);
    Broker broker = route.brokerAt(SharedRabbitServer.url("queues-only"), LARAVEL);
    publish(exchange, route.source, 0);
    assertThat(sendOne(broker)).isInstanceOf(SendResult.Refused.class);

    RABBIT.next(route.source);
    publish("", route.source, 0);

    assertThat(sendOne(broker)).isInstanceOf(SendResult.Confirmed.class);
    assertThat(retryFindings(broker)).isEmpty();
  }

  @Test
  void aJobWithAnEmptyKeyNeedsNoBinding() {
    bind("fanout", route.source, "");
    publish(exchange, "", 0);

    Broker broker = route.brokerAt(SharedRabbitServer.url("queues-only"), LARAVEL);
    assertThat(sendOne(broker)).isInstanceOf(SendResult.Confirmed.class);
  }

  @Test
  void thePatternIsLearnedWhereTheProducersKeyNamesLegacy() {
    bind("direct", route.source, "jobs." + route.legacy);
    routeOne(route.broker(LARAVEL), "jobs." + route.legacy);

    publish(exchange, "jobs." + route.candidate, 1);

    awaitDepths(1, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {7, 600, 86_400})
  void aSideMayNotBeDeletedWhileTheDriverDelaysItsRetry(int seconds) {
    String delay = route.legacy + ".delay." + seconds * 1000;
    RABBIT.create(delay);
    publish("", delay, 1);
    awaitReady(delay, 1);
    Broker broker = route.brokerAt(SharedRabbitServer.url("documented"), LARAVEL);

    assertThat(broker.doubtAboutDeleting(QueueRef.named(route.legacy))).contains(delay);
  }

  @Test
  void anEmptyDelayQueueIsNoObstacle() {
    RABBIT.create(route.legacy + ".delay.7000");

    assertThat(route.broker(LARAVEL).doubtAboutDeleting(QueueRef.named(route.legacy))).isNull();
  }

  @Test
  void theDelayQueuesAreAmongThoseToEmptyBeforeASideIsDeleted() {
    String url = SharedRabbitServer.SERVER.url();
    QueueRef side = QueueRef.named(route.legacy);

    assertThat(route.settings(url, LARAVEL).retryQueues(side)).contains(route.legacy + ".delay.*");
    assertThat(route.settings(url).retryQueues(side)).doesNotContain(route.legacy + ".delay.*");
  }

  @Test
  void aFanoutInFrontOfAnotherExchangeDoesNotFloodTheSource() {
    String filter = exchange + "-filter";
    RABBIT.call(
        channel -> {
          channel.exchangeDeclare(exchange, "fanout", /* durable= */ true);
          channel.exchangeDeclare(filter, "direct", /* durable= */ true);
          channel.exchangeBind(filter, exchange, "");
          return channel.queueBind(route.source, filter, route.source);
        });
    routeOne(route.broker(LARAVEL), route.source);

    publish(exchange, "another-queue", 0);
    publish(exchange, route.candidate, 1);

    awaitDepths(1, 0, 0);
  }

  private SendResult sendOne(Broker broker) {
    try (Source source = broker.source(QueueRef.named(route.source))) {
      return RabbitTestRoute.send(RabbitTestRoute.fetch(source), route.legacy).get(0);
    }
  }

  @Test
  void aStatedExchangeIsBoundBeforeAnyJobAndAForgottenPatternIsLearned() {
    bind("direct", route.source, "jobs." + route.source);
    Broker broker = route.broker(LARAVEL, "retry_exchange: " + exchange);
    assertThat(retryFindings(broker)).isEmpty();
    routeOne(broker, route.legacy);
    routeOne(broker, "jobs." + route.source);

    publish(exchange, "jobs." + route.candidate, 1);

    awaitDepths(1, 0, 0);
  }

  @Test
  void aJobWhoseExchangeIsGoneIsRouted() {
    bind("direct", route.source, route.source);
    publish(exchange, route.source, 0);
    awaitReady(route.source, 1);
    RABBIT.call(channel -> channel.exchangeDelete(exchange));

    try (Source source = route.read(LARAVEL)) {
      move(source, 1, route.legacy);
    }

    awaitDepths(0, 1, 0);
  }

  @Test
  void aHeadersExchangeGivesTheSourceNoOtherQueuesMessages() {
    bind("headers", route.candidate, "");
    route.broker(LARAVEL, "retry_exchange: " + exchange).check();

    publish(exchange, route.legacy, 0);

    awaitDepths(0, 0, 1);
  }

  @Test
  void aCeleryShadowGivesBackATaskThatIsNotDue() {
    try (Intake shadow = worker(route.shadow, null, Format.CELERY)) {
      publish("", route.shadow, 0);
      assertThat(shadow.supportsUnrunRetry()).isTrue();
      settle(shadow, new Settlement.Retry(next(shadow), Duration.ofDays(1), /* unrun= */ true));
    }

    awaitReady(route.shadow + ".retry.100s", 1);
    assertThat(RABBIT.ready(route.shadow)).isZero();
  }

  private static List<Finding> retryFindings(Broker broker) {
    return broker.check().stream().filter(found -> found.text().contains(" exchange")).toList();
  }

  private void routeOne(Broker broker, String key) {
    publish(exchange, key, 0);
    try (Source source = broker.source(QueueRef.named(route.source))) {
      move(source, 1, route.legacy);
    }
    RABBIT.next(route.legacy);
  }

  private void awaitDepths(long source, long legacy, long candidate) {
    Waits.forThat("each has arrived once")
        .untilAsserted(
            () ->
                assertThat(
                        Stream.of(route.source, route.legacy, route.candidate).map(RABBIT::ready))
                    .containsExactly(source, legacy, candidate));
  }

  @Test
  void aRejectedJobShowsItsAttemptsAndIsReplayedWithAllItsTries() {
    publish("", route.candidate, 2);
    awaitReady(route.candidate, 1);
    RABBIT.call(
        channel -> {
          channel.basicReject(
              channel.basicGet(route.candidate, false).getEnvelope().getDeliveryTag(), false);
          return true;
        });
    awaitReady(route.dlq, 1);

    try (DeadLetterReader letters =
        route.broker(LARAVEL).openDeadLetters(QueueRef.named(route.dlq))) {
      DeadLetter letter = letters.next().get(0);

      assertThat(letter.attempts()).isEqualTo(3);
      assertThat(letter.message().headers()).doesNotContainKey("laravel");
    }
  }

  @Test
  void aWorkerCountsOnFromTheDriversAttemptsAndARollbackResetsThem() {
    publish("", route.candidate, 40);
    try (Intake worker = worker()) {
      Claim first = next(worker);
      settle(worker, new Settlement.Retry(first, Duration.ZERO));
      Claim second = next(worker);

      assertThat(List.of(first.attempt(), second.attempt())).containsExactly(41, 42);
      assertThat(second.frameworkAttempts()).isEqualTo(40);
      assertThat(AttemptReset.reset(Format.LARAVEL, second.message()).removed())
          .containsExactly("laravel");
    }
  }

  @Test
  void aJobThatIsGivenBackUnrunWaitsInStepsAndKeepsItsAttempt() {
    publish("", route.candidate, 0);
    try (Intake worker = worker()) {
      settle(worker, new Settlement.Retry(next(worker), Duration.ofDays(3), /* unrun= */ true));
    }

    AMQP.BasicProperties waiting = RABBIT.next(route.candidate + ".retry.100s").getProps();
    assertThat(waiting.getExpiration()).isEqualTo("100001");
    assertThat(waiting.getHeaders().get("x-turnout-retried")).hasToString("0");
  }

  private Intake worker() {
    return worker(route.candidate, QueueRef.named(route.dlq), Format.LARAVEL);
  }

  private Intake worker(String queue, QueueRef dlq, Format format) {
    WorkerSpec spec = new WorkerSpec(QueueRef.named(queue), dlq, format, 1, 1, Waits.LIMIT);
    Intake worker =
        new RabbitIntake((RabbitSettings) route.settings(SharedRabbitServer.url("app")), spec);
    worker.open();
    return worker;
  }

  private static Claim next(Intake worker) {
    return Waits.forThat("a job comes")
        .until(() -> worker.take(1, Duration.ofSeconds(1)), taken -> !taken.isEmpty())
        .get(0);
  }

  private static void settle(Intake worker, Settlement settlement) {
    Waits.forThat("it is settled").until(() -> worker.settle(List.of(settlement)).isEmpty());
  }

  private void bind(String type, String queue, String key) {
    RABBIT.call(
        channel -> {
          channel.exchangeDeclare(exchange, type, true);
          return channel.queueBind(queue, exchange, key);
        });
  }

  private static void publish(String exchange, String key, int attempts) {
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder()
            .headers(Map.of("laravel", Map.of("attempts", attempts)))
            .build();
    RABBIT.call(
        channel -> {
          channel.basicPublish(exchange, key, properties, JOB.getBytes(UTF_8));
          return true;
        });
  }
}
