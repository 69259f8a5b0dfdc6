package dev.turnout.brokers.sql.deadletters;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterCounter.Arrivals;
import dev.turnout.brokers.sql.TableTestRoute;
import dev.turnout.messages.Side;
import dev.turnout.testkit.tables.DatabaseServer;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import dev.turnout.testkit.tables.TestDatabase.Kind;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Kind.class)
class FailureTableTest {
  private static final String STAMP =
      "Symfony\\\\Component\\\\Messenger\\\\Stamp\\\\SentToFailureTransportStamp";

  private final TestDatabase database;

  FailureTableTest(Kind kind) {
    database = kind.create();
  }

  @Test
  void countsOneSidesNewRowsWhateverIsRetriedMeanwhile() {
    Schemas.laravelFailedJobs(database);
    fail("orders.candidate", "before");
    String start = laravel(null).cursor();
    fail("orders.candidate", "first");
    fail("orders.legacy", "other side");
    fail("https://sqs.example/1/orders.candidate", "on SQS");
    Arrivals first = laravel(start);
    database.execute("DELETE FROM failed_jobs");
    fail("orders.candidate", "first again");

    Arrivals second = laravel(first.cursor());

    assertThat(TableTestRoute.bodies(first.messages())).containsExactly("first", "on SQS");
    assertThat(Stream.of(first, second, laravel(second.cursor())))
        .allMatch(arrivals -> arrivals.doubt() == null)
        .map(Arrivals::count)
        .containsExactly(2L, 1L, 0L);
  }

  @Test
  void doubtsItsCountWhenARowCameAndWentUnseen() {
    Schemas.laravelFailedJobs(database);
    String start = laravel(null).cursor();
    fail("orders.candidate", "retried at once");
    database.execute("DELETE FROM failed_jobs");

    Arrivals arrivals = laravel(start);

    assertThat(arrivals.doubt()).contains("deleted between two readings");
    assertThat(laravel(arrivals.cursor()).doubt()).isNull();
  }

  @Test
  void countsOnAfterTheIdsStartAgain() {
    Schemas.laravelFailedJobs(database);
    fail("orders.candidate", "a");
    fail("orders.candidate", "b");
    String start = laravel(null).cursor();
    database.execute("DROP TABLE failed_jobs");
    Schemas.laravelFailedJobs(database);
    fail("orders.candidate", "c");

    assertThat(laravel(start).count()).isEqualTo(1);
  }

  @Test
  void countsAQueueOfTheJobsTableExactlyWithAShortCursor() {
    TableFixture table = new TableFixture(database);
    List<String> many = Collections.nCopies(700, "dead");
    table.insert("dlq", many);
    table.insert("orders", List.of("updated into it"));
    try (Broker broker = TableTestRoute.open(database, "jobs")) {
      DeadLetterCounter dlq = broker.deadLetterCounter(QueueRef.named("dlq"));
      table.insert("dlq", List.of("newer"));
      String start = dlq.since(null).cursor();
      database.execute("UPDATE jobs SET queue = 'dlq'");
      table.insert("dlq", many);

      Arrivals arrivals = dlq.since(start);

      assertThat(arrivals.count()).isEqualTo(701);
      assertThat(arrivals.doubt()).isNull();
      assertThat(arrivals.cursor().length()).isLessThan(8000);
      assertThat(dlq.since(arrivals.cursor()).count()).isZero();
    }
  }

  @Test
  void tellsSymfonysSidesApartByTheTransportThatFailed() {
    Schemas.symfonyMessages(database);
    String start = symfony(Side.LEGACY, null, null).cursor();
    failInSymfony("failed", serialized("orders.candidate"), "[]");
    failInSymfony(
        "failed", Base64.getEncoder().encodeToString(serialized("async").getBytes(UTF_8)), "[]");
    failInSymfony(
        "failed",
        "{}",
        "{\"X-Message-Stamp-%s\":\"[{\\\"originalReceiverName\\\":\\\"async\\\"}]\"}"
            .formatted(STAMP));
    failInSymfony("failed_jvm", "{}", "[]");
    failInSymfony("orders", serialized("orders.candidate"), "[]");

    assertThat(symfony(Side.LEGACY, null, start).count()).isEqualTo(2);
    assertThat(symfony(Side.LEGACY, "async", start).count()).isEqualTo(2);
    Arrivals unsure = symfony(Side.CANDIDATE, null, start);
    assertThat(unsure.count()).isEqualTo(1);
    assertThat(unsure.doubt()).contains("set `queue`");
    Arrivals told = symfony(Side.CANDIDATE, "failed_jvm", start);
    assertThat(told.count()).isEqualTo(1);
    assertThat(told.doubt()).isNull();
  }

  @Test
  void aMissingTableIsAFailureAndNeverZero() {
    assertThatThrownBy(() -> laravel(null))
        .isInstanceOf(BrokerException.class)
        .hasMessageStartingWith("There is no table failed_jobs")
        .hasMessageNotContaining(DatabaseServer.PASSWORD);
  }

  private static String serialized(String transport) {
    return ("O:8:\"Envelope\":1:{s:6:\"stamps\";a:1:{s:61:\"%s\";a:1:{i:0;O:61:\"%1$s\":1:"
            + "{s:20:\"originalReceiverName\";s:%d:\"%s\";}}}}")
        .replace("\"", "\\\"")
        .formatted(STAMP, transport.length(), transport);
  }

  private void fail(String queue, String payload) {
    database.execute(
        "INSERT INTO failed_jobs (uuid, queue, payload) VALUES (?, ?, ?)",
        UUID.randomUUID().toString(),
        queue,
        payload);
  }

  private void failInSymfony(String queue, String body, String headers) {
    database.execute(
        "INSERT INTO messenger_messages (queue_name, body, headers, created_at, available_at)"
            + " VALUES (?, ?, ?, '2025-01-01 00:00:00', '2025-01-01 00:00:00')",
        queue,
        body,
        headers);
  }

  private Arrivals laravel(String cursor) {
    return read("failed_jobs", Side.CANDIDATE, null, cursor);
  }

  private Arrivals symfony(Side side, String queue, String cursor) {
    return read("messenger_messages", side, queue, cursor);
  }

  /** With a new reader each time, as a cursor must outlive its process. */
  private Arrivals read(String table, Side side, String queue, String cursor) {
    try (FailureTable failures =
        new FailureTable(
            TableTestRoute.database(database.url()), table, TableTestRoute.TOPOLOGY, side, queue)) {
      return failures.since(cursor);
    }
  }
}
