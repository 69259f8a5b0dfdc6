package dev.turnout.brokers.sql;

import static dev.turnout.brokers.sql.TableTestRoute.CANDIDATE;
import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static dev.turnout.brokers.sql.TableTestRoute.SOURCE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Send;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sql.deadletters.FailureTable;
import dev.turnout.connections.Database;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.Side;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.testkit.CurrentVersions;
import dev.turnout.testkit.frameworks.FrameworkApp;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real workers fail a job, it is replayed from their failure table, and they run it anew. */
class FrameworkReplayTest {
  private final TestDatabase database = TestDatabase.Kind.POSTGRESQL.create();
  private final Instant start = Instant.now().minusSeconds(1);

  @Test
  void laravelRunsAllAttemptsAgain() {
    FrameworkApp app = FrameworkApp.laravel(database).with("QUEUE", LEGACY.name());
    app.run("demo:charge", "1:broken");
    app.work("--stop-when-empty", "--sleep=0").assertExit(0);

    DeadLetter letter = replay("jobs", "failed_jobs", Format.LARAVEL, null);
    app.work("--stop-when-empty", "--sleep=0").assertExit(0);

    assertThat(letter.reason()).startsWith("DomainException: card declined").doesNotContain("#0");
    assertThat(letter.failedAt()).isBetween(start, Instant.now());
    assertThat(app.journal()).hasSize(6);
    assertThat(database.column("SELECT queue FROM failed_jobs")).containsExactly(LEGACY.name());
  }

  @ParameterizedTest
  @MethodSource("envelopes")
  void symfonyRunsAllAttemptsAgainAndKeepsEachNewFailure(String serializer, String signed) {
    FrameworkApp app =
        FrameworkApp.symfony(database)
            .with("SERIALIZER", serializer)
            .with("SIGNED", signed)
            .with("RETRY_DELAY", 0)
            .with(
                "MESSENGER_DSN",
                "doctrine://default?check_delayed_interval=20&queue_name=" + LEGACY.name())
            .with("FAILED_DSN", "doctrine://default?queue_name=failed");
    app.run("demo:charge", "1:broken");

    for (int round = 1; round <= 3; round++) {
      app.work("async", "--limit=3", "--sleep=0.02").assertExit(0);
      DeadLetter letter =
          replay("messenger_messages", "messenger_messages", Format.SYMFONY, "async");

      assertThat(app.journal()).hasSize(3 * round);
      assertThat(letter.attempts()).isEqualTo(3);
      assertThat(letter.reason()).isEqualTo("DomainException: card declined\nfor order 1");
      assertThat(letter.failedAt()).isBetween(start, Instant.now());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"php", "json"})
  void symfonyGetsAllTheTriesOfAReclaimedJob(String serializer) {
    String dsn = "doctrine://default?check_delayed_interval=20&queue_name=";
    FrameworkApp app =
        FrameworkApp.symfony(database)
            .with("SERIALIZER", serializer)
            .with("RETRY_DELAY", 0)
            .with("MESSENGER_DSN", dsn + CANDIDATE.name())
            .with("FAILED_DSN", "doctrine://default?queue_name=failed");
    app.run("demo:sample", "broken-with-references");
    app.work("async", "--limit=2", "--sleep=0.02").assertExit(0);

    try (Broker broker = TableTestRoute.open(database, "messenger_messages");
        Source backlog = broker.backlog(CANDIDATE)) {
      Batch batch = TableTestRoute.next(backlog);
      Message job = batch.messages().get(0);
      batch.send(List.of(new Send(job, LEGACY, AttemptReset.reset(Format.SYMFONY, job)))).join();
    }
    app.with("MESSENGER_DSN", dsn + LEGACY.name())
        .work("async", "--limit=2", "--sleep=0.02")
        .assertExit(0);

    assertThat(database.column("SELECT queue_name FROM messenger_messages"))
        .containsExactly(LEGACY.name());
  }

  /** The rows move unedited, as a signed message's do, so all is left to the hook. */
  @ParameterizedTest
  @MethodSource("envelopes")
  void legacysOwnHandlerGetsAllTheTriesOfWhatFailedOnTheCandidate(
      String serializer, String signed) {
    String dsn = "doctrine://default?check_delayed_interval=20&queue_name=";
    FrameworkApp app =
        FrameworkApp.symfony(database)
            .with("SERIALIZER", serializer)
            .with("SIGNED", signed)
            .with("SIDE_HANDLERS", 1)
            .with("RETRY_DELAY", 0)
            .with(
                "SIDES",
                "{\"legacy\": \"%slegacy\", \"candidate\": \"%scandidate\"}".formatted(dsn, dsn))
            .with("MESSENGER_DSN", dsn + "candidate")
            .with("FAILED_DSN", dsn + "failed");
    app.run("demo:charge", "1:fail", "2:broken");
    app.work("candidate", "--limit=3", "--sleep=0.02").assertExit(0);
    assertThat(queues()).containsExactlyInAnyOrder("failed", "candidate");

    database.execute("UPDATE messenger_messages SET queue_name = 'legacy'");
    // Symfony 5.4 signs nothing, so there the retries are the router's to reset.
    int tries = CurrentVersions.IN_USE ? 3 : 1;
    app.work("legacy", "--limit=" + (1 + tries), "--time-limit=20", "--sleep=0.02").assertExit(0);
    assertThat(queues()).containsExactly("failed", "failed");
    // On the failure transport, the stamp must still pick the handler.
    app.work("failed", "--limit=1", "--sleep=0.02").assertExit(0);

    assertThat(app.journal())
        .extracting(run -> run.get("queue").asText() + " " + run.get("order"))
        .startsWith("candidate 1", "candidate 2", "candidate 2", "legacy 1")
        .endsWith("legacy 2", "legacy 1")
        .hasSize(5 + tries);
  }

  @Test
  void aRetryThatIsRoutedFromTheSourceKeepsItsCount() {
    String dsn = "doctrine://default?check_delayed_interval=20&queue_name=";
    FrameworkApp app =
        FrameworkApp.symfony(database)
            .with("RETRY_DELAY", 0)
            .with("SIDES", "{\"legacy\": \"%slegacy\"}".formatted(dsn))
            .with("MESSENGER_DSN", dsn + "orders")
            .with("FAILED_DSN", dsn + "failed");
    app.run("demo:charge", "1:broken");
    app.work("async", "--limit=2", "--sleep=0.02").assertExit(0);

    database.execute("UPDATE messenger_messages SET queue_name = 'legacy'");
    app.work("legacy", "--limit=1", "--time-limit=20", "--sleep=0.02").assertExit(0);

    assertThat(queues()).containsExactly("failed");
  }

  @Test
  void symfonyRunsAReplayAtOnceThoughTheZoneIsAheadOfItsClock() {
    FrameworkApp app =
        FrameworkApp.symfony(database)
            .with("MESSENGER_DSN", "doctrine://default?queue_name=" + LEGACY.name())
            .with("FAILED_DSN", "doctrine://default?queue_name=failed");
    app.run("demo:charge", "1:fail");
    app.work("async", "--limit=1").assertExit(0);

    String table = "messenger_messages";
    replay(
        new TableMapping(
            table, Map.of(), Map.of(), Map.of(), ZoneId.of("Asia/Tokyo"), Duration.ofHours(1)),
        table,
        Format.SYMFONY,
        "async");
    app.work("async", "--limit=1", "--time-limit=10").assertExit(0);

    assertThat(app.journal()).hasSize(2);
  }

  private List<String> queues() {
    return database.column("SELECT queue_name FROM messenger_messages");
  }

  /** Symfony signs messages from 7.4. */
  static Stream<Arguments> envelopes() {
    return (CurrentVersions.IN_USE ? Stream.of("", "1") : Stream.of(""))
        .flatMap(signed -> Stream.of(Arguments.of("php", signed), Arguments.of("json", signed)));
  }

  private DeadLetter replay(String jobs, String failures, Format format, String mark) {
    return replay(TableMapping.of(jobs), failures, format, mark);
  }

  private DeadLetter replay(TableMapping jobs, String failures, Format format, String mark) {
    Topology topology =
        new Topology("orders", format, SOURCE, LEGACY, CANDIDATE, null, Map.of(), false);
    Database where = TableTestRoute.database(database.url());
    try (FailureTable legacy = new FailureTable(where, failures, topology, Side.LEGACY, mark);
        FailureTable other = new FailureTable(where, failures, topology, Side.CANDIDATE, null);
        DeadLetterReader box = legacy.openDeadLetters();
        DeadLetterReader others = other.openDeadLetters();
        Broker broker = TableTestRoute.open(database.url(), jobs);
        Sink sink = broker.liveSink(LEGACY)) {
      assertThat(others.next()).isEmpty();
      assertThat(List.of(box.size(), others.size())).containsExactly(1L, 0L);
      List<DeadLetter> letters = box.next();
      assertThat(sink.send(List.of(letters.get(0).message())).join())
          .hasOnlyElementsOfType(SendResult.Confirmed.class);
      box.remove(letters);
      assertThat(legacy.depth()).isZero();
      return letters.get(0);
    }
  }
}
