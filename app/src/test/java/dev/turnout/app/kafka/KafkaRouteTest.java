package dev.turnout.app.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.Command;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.kafka.KafkaFixture;
import dev.turnout.testkit.kafka.KafkaTopics;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.ListTransactionsOptions;
import org.apache.kafka.clients.admin.TransactionState;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class KafkaRouteTest {
  private final KafkaFixture kafka = KafkaFixture.shared();

  @Test
  void aStandbyTakesOverFromAKilledRouterWithinFifteenSeconds() throws IOException {
    try (TestRoute route = new TestRoute(kafka);
        Turnout standby = new Turnout()) {
      // So long an interval that the killed router leaves a transaction open.
      Turnout first = route.configure(30, 0, "commit_interval: 5s");
      String file = Files.readString(first.file());
      standby.configure(file.substring(0, file.indexOf("    commit_interval"))).launch();
      first.start();
      standby.router().awaitThat("both are in the group", () -> members(route.source) == 2);
      first
          .router()
          .awaitThat(
              "a transaction stays open",
              () -> {
                route.publish(30);
                return hasOpenTransaction(route.source);
              });
      first.router().kill();
      long killedAt = System.nanoTime();

      route.publish(300);
      standby
          .router()
          .awaitThat(
              "all has arrived",
              () -> {
                route.collect(route.legacy, route.candidate);
                return route
                    .deliveries
                    .absent(route.deliveries.all(), route.legacy, route.candidate)
                    .isEmpty();
              });
      assertThat(Duration.ofNanos(System.nanoTime() - killedAt)).isLessThan(Duration.ofSeconds(15));
      assertThat(route.deliveries.duplicates(route.legacy, route.candidate)).isZero();
    }
  }

  @Test
  void routesOverSaslAndTlsAndATombstoneFollowsItsKey() throws IOException {
    try (TestRoute route = new TestRoute(kafka)) {
      secure(route, KafkaFixture.PASSWORD).start();
      List<TestMessage> samples = route.publish(100);
      route.awaitAll();
      kafka.send(
          Map.of(),
          samples.stream()
              .map(
                  each ->
                      new ProducerRecord<>(route.source, each.key().getBytes(UTF_8), (byte[]) null))
              .toList());

      List<String> keys = TestRoute.between(0, 30, samples).stream().map(TestMessage::key).toList();
      Waits.forThat("the tombstones have followed")
          .untilAsserted(
              () ->
                  assertThat(kafka.topics.read(route.candidate))
                      .filteredOn(record -> record.value() == null)
                      .extracting(record -> new String(record.key(), UTF_8))
                      .containsExactlyInAnyOrderElementsOf(keys));
      assertThat(route.turnout.router().log())
          .doesNotContain("s3cret", KafkaFixture.STORE_PASSWORD);
    }
  }

  @Test
  void aWrongPasswordIsNamedAndNotShown() throws IOException {
    try (TestRoute route = new TestRoute(kafka)) {
      Command check = secure(route, "hunter2").command("check");

      assertThat(check.exit()).isNotZero();
      assertThat(check.out() + check.err())
          .contains("Authentication failed")
          .doesNotContain("hunter2");
    }
  }

  private Turnout secure(TestRoute route, String password) throws IOException {
    Turnout turnout =
        route.configure(
            30,
            0,
            "client:",
            "  sasl.mechanism: SCRAM-SHA-512",
            "  ssl.truststore.location: trust.p12",
            "  ssl.truststore.password: " + KafkaFixture.STORE_PASSWORD);
    Files.copy(kafka.keyStore, turnout.folder().resolve("trust.p12"));
    String url = "kafkas://" + KafkaFixture.USER + ":${PASSWORD}@" + kafka.secureAddress;
    Files.writeString(
        turnout.file(),
        Files.readString(turnout.file()).replace("kafka://" + kafka.address(), url));
    return turnout.withEnvironment("PASSWORD", password);
  }

  private boolean hasOpenTransaction(String group) {
    ListTransactionsOptions open =
        new ListTransactionsOptions()
            .filterStates(List.of(TransactionState.ONGOING))
            .filterOnDuration(500);
    return KafkaTopics.get(kafka.topics.admin.listTransactions(open).all()).stream()
        .anyMatch(each -> each.transactionalId().contains(group));
  }

  private int members(String group) {
    if (KafkaTopics.get(kafka.topics.admin.listGroups().all()).stream()
        .noneMatch(listed -> listed.groupId().equals(group))) {
      return 0;
    }
    return KafkaTopics.get(kafka.topics.admin.describeConsumerGroups(List.of(group)).all())
        .get(group)
        .members()
        .size();
  }
}
