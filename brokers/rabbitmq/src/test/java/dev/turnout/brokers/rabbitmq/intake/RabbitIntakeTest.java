package dev.turnout.brokers.rabbitmq.intake;

import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.awaitReady;
import static dev.turnout.brokers.rabbitmq.RabbitTestRoute.move;
import static dev.turnout.brokers.rabbitmq.SharedRabbitServer.RABBIT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.rabbitmq.client.AMQP;
import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.RabbitTestRoute;
import dev.turnout.brokers.rabbitmq.SharedRabbitServer;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RabbitIntakeTest {
  private static final AMQP.BasicProperties SIGNED =
      new AMQP.BasicProperties.Builder()
          .userId("guest")
          .expiration("600000")
          .headers(Map.of("tenant", 7))
          .build();

  @AutoClose private final RabbitTestRoute route = new RabbitTestRoute().create();
  private final QueueRef candidate = QueueRef.named(route.candidate);

  @Test
  void waitingRetriesAreCountedAndReclaimedAndShortOnesPassThem() {
    Broker broker = route.broker();
    assertThat(broker.probe(candidate).delayed()).isNull();
    try (Intake intake = open("app")) {
      for (int seconds : List.of(3600, 90, 0)) {
        RABBIT.publish(route.candidate, SIGNED, List.of(("after " + seconds).getBytes(UTF_8)));
        settle(intake, new Settlement.Retry(next(intake), Duration.ofSeconds(seconds)));
      }
      Claim again = next(intake);
      assertThat(again.attempt()).isEqualTo(2);
      assertThat(again.message().body()).asString().isEqualTo("after 0");
      assertThat(again.message().headers())
          .isEqualTo(Map.of("tenant", "7", "x-turnout-user-id", "guest"));
      assertThat(again.message().property("routing_key")).isEqualTo(route.candidate);
      settle(intake, new Settlement.Finish(again));
      Waits.forThat("two wait")
          .ignoreException(BrokerException.class)
          .until(() -> Objects.equals(broker.probe(candidate).delayed(), 2L));

      try (Source backlog = broker.backlog(candidate)) {
        move(backlog, 2, route.legacy);
      }
    }

    AMQP.BasicProperties reclaimed = RABBIT.next(route.legacy).getProps();
    assertThat(reclaimed.getExpiration()).isNull();
    assertThat(reclaimed.getHeaders()).containsOnlyKeys("tenant", "x-turnout-user-id");
    Waits.forThat("none is left")
        .ignoreException(BrokerException.class)
        .until(() -> broker.probe(candidate).isEmpty());
  }

  /** An intake that closes during a job leaves what a killed worker does. */
  @Test
  void countsTheWorkersThatDiedDuringAJobAndNotThoseThatOnlyHeldIt() {
    RABBIT.publish(
        route.candidate, null, List.of("fatal".getBytes(UTF_8), "waiting".getBytes(UTF_8)));
    List<List<Integer>> counts = new ArrayList<>();
    for (int start = 0; start < 5; start++) {
      awaitReady(route.candidate, 2);
      try (Intake intake = open("app")) {
        Claim fatal = next(intake);
        counts.add(List.of(fatal.crashes(), next(intake).crashes()));
        fatal.beforeHandler();
        if (start == 3) {
          fatal.afterHandler();
          assertThat(fatal.crashes()).isOne();
        }
      }
    }

    assertThat(counts)
        .containsExactly(List.of(0, 0), List.of(1, 1), List.of(2, 1), List.of(3, 1), List.of(1, 1));
  }

  @Test
  void aRetryThatItsWaitQueueRefusesWaitsInTheWorker() {
    try (Intake intake = open("app")) {
      RABBIT.delete(route.candidate + ".retry.1s");
      RABBIT.publish(route.candidate, null, List.of(new byte[1]));

      settle(intake, new Settlement.Retry(next(intake), Duration.ofMillis(10)));

      assertThat(next(intake).attempt()).isEqualTo(2);
      assertThat(intake.supportsDelayedRetry()).isFalse();
    }
    awaitReady(route.candidate, 1);
  }

  @Test
  void worksWithoutTheConfigurePermissionAndBuriesAnotherLoginsMessage() {
    RABBIT.publish(route.candidate, SIGNED, List.of(new byte[1]));
    try (Intake intake = open("no-configure")) {
      assertThat(intake.supportsDelayedRetry()).isFalse();
      settle(
          intake, new Settlement.Bury(next(intake), new FailureMarks("broken", 4, Instant.now())));
    }

    AMQP.BasicProperties letter = RABBIT.next(route.dlq).getProps();
    assertThat(letter.getExpiration()).isNull();
    assertThat(letter.getHeaders().get(FailureMarks.REASON)).hasToString("broken");
    assertThat(RABBIT.ready(route.candidate)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {"no-read", "no-write"})
  void aMissingPermissionEndsTheWorkerAtItsStart(String user) {
    assertThatThrownBy(() -> open(user))
        .isInstanceOfSatisfying(BrokerException.class, e -> assertThat(e.needsOperator()).isTrue())
        .hasMessageContaining("set_permissions");
  }

  private Intake open(String user) {
    RabbitSettings settings =
        (RabbitSettings) route.settings(SharedRabbitServer.url(user), "user_id: header");
    Intake intake =
        new RabbitIntake(
            settings,
            new WorkerSpec(
                candidate, QueueRef.named(route.dlq), Format.JSON, 2, 10, Duration.ofMinutes(1)));
    intake.open();
    return intake;
  }

  private static Claim next(Intake intake) {
    return Waits.forThat("a claim comes")
        .until(() -> intake.take(1, Duration.ofMillis(100)), claims -> !claims.isEmpty())
        .get(0);
  }

  private static void settle(Intake intake, Settlement settlement) {
    Waits.forThat("it is settled").until(() -> intake.settle(List.of(settlement)).isEmpty());
  }
}
