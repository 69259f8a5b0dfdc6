package dev.turnout.brokers.rabbitmq;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.awaitReady;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.rabbitmq.intake.RabbitIntake;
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

/** Jobs as Laravel's RabbitMQ driver publishes, retries and rejects them. */
class LaravelDriverTest {
  private static final String LARAVEL = "format: laravel";
  private static final String JOB =
      "{\"uuid\":\"u-1\",\"job\":\"Ship@fire\",\"retryUntil\":1600000000,\"data\":{}}";

  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute().create();
  private final String exchange = route.source + "-exchange";

  @ParameterizedTest
  @CsvSource({
    "direct, %s,        %s,       side",
    "direct, jobs.%s,   jobs.%s,  side",
    "direct, jobs,      jobs,     source",
    "topic,  jobs.%s,   jobs.%s,  source",
    "topic,  jobs.%s,   jobs.#,   source",
    "fanout, %s,        '',       source"
  })
  void aRetryComesBackExactlyOnce(String type, String pattern, String binding, String where) {
    bindSource(type, binding.formatted(route.source));
    publish(exchange, pattern.formatted(route.source), 0);
    try (Broker broker = route.broker(LARAVEL);
        Source source = broker.source(QueueRef.named(route.source))) {
      move(source, 1, route.candidate);
    }
    RABBIT.next(route.candidate);

    // The candidate's worker waits in a delay queue, and legacy's, after a rollback, does not.
    String delay = route.candidate + ".delay.1";
    RABBIT.create(
        delay,
        Map.of(
            "x-dead-letter-exchange",
            exchange,
            "x-dead-letter-routing-key",
            pattern.formatted(route.candidate),
            "x-message-ttl",
            1));
    publish("", delay, 1);
    publish(exchange, pattern.formatted(route.legacy), 1);

    List<Long> expected = where.equals("side") ? List.of(0L, 1L, 1L) : List.of(2L, 0L, 0L);
    Waits.forThat("both retries have arrived")
        .untilAsserted(
            () ->
                assertThat(
                        Stream.of(route.source, route.legacy, route.candidate).map(RABBIT::ready))
                    .isEqualTo(expected));
  }

  @Test
  void aJobStaysInTheSourceIfItsRetryCouldBeLost() {
    bindSource("direct", route.source);
    publish(exchange, route.source, 0);

    try (Broker broker = route.brokerAt(SharedRabbitServer.url("no-configure"), LARAVEL);
        Source source = broker.source(QueueRef.named(route.source))) {
      assertThatThrownBy(() -> move(source, 1, route.legacy))
          .hasMessageContainingAll("bind exchange " + exchange, "set_permissions");
    }

    awaitReady(route.source, 1);
    assertThat(RABBIT.ready(route.legacy)).isZero();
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
      assertThat(letter.message().body()).asString().isEqualTo(JOB.replace("1600000000", "null"));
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
    WorkerSpec spec =
        new WorkerSpec(
            QueueRef.named(route.candidate),
            QueueRef.named(route.dlq),
            Format.LARAVEL,
            1,
            1,
            Waits.LIMIT);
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

  private void bindSource(String type, String key) {
    RABBIT.call(
        channel -> {
          channel.exchangeDeclare(exchange, type, true);
          return channel.queueBind(route.source, exchange, key);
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
