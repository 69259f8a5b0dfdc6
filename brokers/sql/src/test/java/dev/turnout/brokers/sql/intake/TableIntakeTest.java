package dev.turnout.brokers.sql.intake;

import static dev.turnout.brokers.sql.TableTestRoute.CANDIDATE;
import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.brokers.sql.ColumnRole;
import dev.turnout.brokers.sql.TableMapping;
import dev.turnout.brokers.sql.TableSettings;
import dev.turnout.brokers.sql.TableTestRoute;
import dev.turnout.brokers.sql.client.ConnectionPurpose;
import dev.turnout.brokers.sql.client.TableConnection;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a worker does to rows, and how the router and other workers see it. */
@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class TableIntakeTest {
  private static final QueueRef DLQ = QueueRef.named("dlq");
  private static final Duration LONG = Duration.ofMinutes(5);
  private static final FailureMarks MARKS = new FailureMarks("card declined", 4, Instant.now());

  private final TestDatabase database;

  TableIntakeTest(TestDatabase.Kind kind) {
    database = kind.create();
  }

  @Test
  void competingWorkersTakeEachRowOnce() {
    List<String> jobs = IntStream.range(0, 1500).mapToObj(Integer::toString).toList();
    new TableFixture(database).insert(CANDIDATE.name(), jobs);
    Queue<String> done = new ConcurrentLinkedQueue<>();
    Runnable work =
        () -> {
          try (Intake intake = open(TableMapping.of("jobs"), LONG)) {
            while (done.size() < jobs.size()) {
              List<Claim> claims = intake.take(37, Duration.ofMillis(5));
              List<Settlement> rest =
                  claims.stream().<Settlement>map(Settlement.Finish::new).toList();
              while (!rest.isEmpty()) {
                rest = intake.settle(rest);
              }
              done.addAll(bodies(claims));
            }
          }
        };
    Stream.generate(() -> CompletableFuture.runAsync(work, task -> new Thread(task).start()))
        .limit(3)
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(done.stream().sorted().toList()).isEqualTo(jobs.stream().sorted().toList());
    assertThat(database.column("SELECT id FROM jobs")).isEmpty();
  }

  @Test
  void closingLeavesRowsAsTheyWere() {
    new TableFixture(database).insert(CANDIDATE.name(), Collections.nCopies(1200, "job"));
    database.execute("UPDATE jobs SET attempts = 2, available_at = 1000 WHERE id = 1");
    var before = database.query("SELECT * FROM jobs ORDER BY id");
    try (Intake intake = open(TableMapping.of("jobs"), LONG)) {
      List<Claim> claims = new ArrayList<>(intake.take(2000, LONG));
      claims.addAll(intake.take(2000, LONG));

      assertThat(claims).hasSize(1200);
      assertThat(claims.subList(0, 2)).extracting(Claim::attempt).containsExactly(3, 1);
      assertThat(claims)
          .extracting(Claim::permanentId)
          .doesNotContainNull()
          .doesNotHaveDuplicates();
    }
    assertThat(database.query("SELECT * FROM jobs ORDER BY id")).isEqualTo(before);
  }

  @Test
  void aRollbackLeavesARenewedLeaseAndTakesOneThatRanOut() {
    new TableFixture(database).insert(CANDIDATE.name(), List.of("kept", "dropped"));
    try (Intake living = open(TableMapping.of("jobs"), Duration.ofSeconds(3));
        Intake hung = open(TableMapping.of("jobs"), Duration.ofSeconds(3));
        Broker broker = TableTestRoute.open(database, "jobs");
        Source backlog = broker.backlog(CANDIDATE)) {
      Claim kept = living.take(1, LONG).get(0);
      Claim dropped = hung.take(1, LONG).get(0);
      assertThat(broker.probe(CANDIDATE).inFlight()).isEqualTo(2);
      Batch batch = null;
      while (batch == null) {
        living.keepAlive();
        batch = backlog.fetch(Duration.ofMillis(50));
      }
      TableTestRoute.sendAll(batch, LEGACY);
      hung.settle(List.of(new Settlement.Finish(dropped)));

      assertThat(List.of(kept.isLost(), dropped.isLost())).containsExactly(false, true);
      assertThat(
              database.column(
                  "SELECT payload FROM jobs WHERE queue = ? AND reserved_at IS NULL",
                  LEGACY.name()))
          .containsExactly("dropped");
    }
  }

  @Test
  void aLateWorkerCannotSettleWhatAnotherHasTakenOver() {
    new TableFixture(database).insert(CANDIDATE.name(), List.of("job"));
    try (Intake late = open(TableMapping.of("jobs"), Duration.ofMillis(200));
        Intake next = open(TableMapping.of("jobs"), LONG)) {
      Claim first = late.take(1, LONG).get(0);
      Claim second = next.take(1, Waits.LIMIT).get(0);
      late.settle(List.of(new Settlement.Bury(first, MARKS)));

      assertThat(second.attempt()).isEqualTo(2);
      assertThat(second.permanentId()).isEqualTo(first.permanentId());
      assertThat(database.column("SELECT queue FROM jobs")).containsExactly(CANDIDATE.name());
    }
  }

  @Test
  void leavesAPhpWorkersReservationUntilRetryAfter() {
    new TableFixture(database).insert(CANDIDATE.name(), List.of("running", "abandoned"));
    long now = Instant.now().getEpochSecond();
    database.execute("UPDATE jobs SET available_at = 1000, reserved_at = ? - id * 2000", now);
    try (Intake intake = open(TableMapping.of("jobs"), Duration.ofSeconds(30))) {
      assertThat(bodies(intake.take(2, LONG))).containsExactly("abandoned");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LARAVEL", "SYMFONY"})
  void aRetryWaitsAndADeadLetterComesBackAsItWas(TableFixture.Shape shape) {
    new TableFixture(database, shape).insert(CANDIDATE.name(), List.of("{\"n\":\"é\"}"));
    TableMapping mapping = mapping(shape);
    try (Intake intake = open(mapping, LONG);
        Broker broker = TableTestRoute.open(database.url(), mapping);
        Sink sink = broker.liveSink(CANDIDATE)) {
      Instant start = Instant.now();
      intake.settle(
          List.of(new Settlement.Retry(intake.take(1, LONG).get(0), Duration.ofMillis(300))));
      Claim second = intake.take(1, Waits.LIMIT).get(0);
      assertThat(Instant.now()).isAfter(start.plusMillis(300));
      assertThat(second.attempt()).isEqualTo(2);

      assertThat(intake.settle(List.of(new Settlement.Bury(second, MARKS)))).isEmpty();
      try (DeadLetterReader box = broker.openDeadLetters(DLQ)) {
        DeadLetter letter = box.next().get(0);
        assertThat(letter).isEqualTo(MARKS.letter(second.destinationId(), letter.message()));
        sink.send(List.of(letter.message())).join();
      }
      Claim replayed = intake.take(1, Waits.LIMIT).get(0);
      assertThat(bodies(List.of(replayed))).containsExactly("{\"n\":\"é\"}");
      assertThat(replayed.message().headers()).isEmpty();
      assertThat(replayed.attempt()).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"LARAVEL", "SYMFONY"})
  void rowsThatAreSettledAndReplayedTogetherKeepTheirOwnValues(TableFixture.Shape shape) {
    List<String> jobs = List.of("{\"n\":\"é\"}", "it's", "{}", "x".repeat(20_000));
    new TableFixture(database, shape).insert(CANDIDATE.name(), jobs);
    TableMapping mapping = mapping(shape);
    try (Intake intake = open(mapping, LONG);
        Broker broker = TableTestRoute.open(database.url(), mapping);
        Sink sink = broker.liveSink(CANDIDATE)) {
      List<Settlement> burials = new ArrayList<>();
      for (Claim claim : intake.take(4, LONG)) {
        int n = burials.size() + 1;
        burials.add(new Settlement.Bury(claim, new FailureMarks("Zoë " + n, n, Instant.now())));
      }
      assertThat(intake.settle(burials)).isEmpty();
      try (DeadLetterReader box = broker.openDeadLetters(DLQ)) {
        List<DeadLetter> letters = box.next();
        assertThat(letters)
            .extracting(DeadLetter::reason)
            .containsExactly("Zoë 1", "Zoë 2", "Zoë 3", "Zoë 4");
        sink.send(letters.stream().map(DeadLetter::message).toList()).join();
      }
      List<Claim> replayed = intake.take(4, Waits.LIMIT);
      assertThat(bodies(replayed)).isEqualTo(jobs);

      intake.settle(
          List.of(
              new Settlement.Retry(replayed.get(0), LONG),
              new Settlement.Retry(replayed.get(1), Duration.ZERO)));
      assertThat(bodies(intake.take(4, Waits.LIMIT))).containsExactly("it's");
    }
  }

  @Test
  void countsTheAttemptsThatKilledTheirWorkerInSymfonysTable() {
    new TableFixture(database, TableFixture.Shape.SYMFONY).insert(CANDIDATE.name(), List.of("job"));
    for (int attempt = 1; attempt <= 3; attempt++) {
      try (Intake intake = open(mapping(TableFixture.Shape.SYMFONY), LONG)) {
        assertThat(intake.take(1, Waits.LIMIT).get(0).attempt()).isEqualTo(attempt);
      }
      // As a worker that died long ago would have left it.
      database.execute(
          "UPDATE messenger_messages SET delivered_at = '2020-01-01 00:00:00', available_at = '2020-01-01 00:00:30'");
    }
  }

  private static TableMapping mapping(TableFixture.Shape shape) {
    String table = shape == TableFixture.Shape.LARAVEL ? "jobs" : "messenger_messages";
    return new TableMapping(table, Map.of(), Map.of(), Map.of(), ZoneOffset.UTC, LONG);
  }

  @Test
  void holdsARefusedDeadLetterAndSettlesTheRest() {
    TableFixture fixture = new TableFixture(database);
    fixture.insert(CANDIDATE.name(), List.of("bad", "good"));
    fixture.reject(DLQ.name());
    try (Intake intake = open(TableMapping.of("jobs"), LONG)) {
      List<Claim> claims = intake.take(2, LONG);
      Settlement bury = new Settlement.Bury(claims.get(0), MARKS);

      assertThat(intake.settle(List.of(bury, new Settlement.Finish(claims.get(1)))))
          .containsExactly(bury);
      assertThat(database.column("SELECT payload FROM jobs")).containsExactly("bad");
      fixture.accept(DLQ.name());
      assertThat(intake.settle(List.of(bury))).isEmpty();
      assertThat(database.column("SELECT queue FROM jobs")).containsExactly(DLQ.name());
    }
  }

  @Test
  void worksOnATableWithMillisecondsAStatusAndNoRoomForMarks() {
    database.execute(
        "CREATE TABLE work (id VARCHAR(36) PRIMARY KEY, queue VARCHAR(64), status VARCHAR(9),"
            + " payload TEXT CHECK (length(payload) < 9), available_at BIGINT, reserved_at BIGINT)");
    long due = Instant.now().toEpochMilli();
    for (String id : List.of("a", "b")) {
      database.execute(
          "INSERT INTO work VALUES (?, ?, 'new', 'job', ?, NULL)", id, CANDIDATE.name(), due);
    }
    TableMapping work =
        new TableMapping("work", Map.of(), Map.of("status", "new"), Map.of(), null, LONG);
    try (Intake intake = open(work, LONG, Map.of("status", "done"))) {
      List<Claim> claims = intake.take(2, LONG);
      assertThat(database.column("SELECT id FROM work WHERE available_at > ?", due)).hasSize(2);
      intake.settle(
          List.of(new Settlement.Finish(claims.get(0)), new Settlement.Bury(claims.get(1), MARKS)));

      assertThat(intake.supportsDelayedRetry()).isFalse();
      assertThat(intake.take(2, Duration.ZERO)).isEmpty();
      assertThat(database.query("SELECT queue, status, payload FROM work ORDER BY id"))
          .containsExactly(List.of(CANDIDATE.name(), "done", "job"), List.of("dlq", "new", "job"));
    }
  }

  @Test
  void aPayloadTooLargeToFetchIsDeadLetteredWhole() {
    new TableFixture(database).insert(CANDIDATE.name(), List.of("x"));
    if (database.kind() == TestDatabase.Kind.MARIADB) {
      database.execute("SET GLOBAL max_allowed_packet = 67108864");
    }
    String huge =
        database.kind() == TestDatabase.Kind.SQLITE
            ? "printf('%.*c', 17000000, 'x')"
            : "repeat('x', 17000000)";
    database.execute("UPDATE jobs SET payload = " + huge);
    try (Intake intake = open(TableMapping.of("jobs"), LONG)) {
      intake.settle(List.of(new Settlement.Bury(intake.take(1, LONG).get(0), MARKS)));
    }
    assertThat(database.query("SELECT queue, octet_length(payload) FROM jobs"))
        .containsExactly(List.of("dlq", "17000000"));
  }

  @Test
  void saysWhatATableLacks() {
    Schemas.symfonyMessages(database);
    database.execute(
        "CREATE TABLE bare (id INTEGER, queue TEXT, payload TEXT, available_at BIGINT)");

    assertThatThrownBy(() -> open(TableMapping.of("bare"), LONG))
        .hasMessageContaining("add a nullable time column reserved_at to bare");
    assertThatThrownBy(() -> open(TableMapping.of("messenger_messages"), LONG))
        .hasMessageContaining("set `table.zone`");
  }

  @Test
  void aJobWithNoDelayRunsAtOnceInAMistakenZone() {
    Schemas.symfonyMessages(database);
    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC).withNano(0);
    for (int delay : List.of(600, 0)) {
      database.execute(
          "INSERT INTO messenger_messages (queue_name, body, headers, created_at, available_at)"
              + " VALUES (?, ?, '[]', ?, ?)",
          CANDIDATE.name(),
          "in " + delay,
          now.toString(),
          now.plusSeconds(delay).toString());
    }
    TableMapping behindItsRows =
        new TableMapping(
            "messenger_messages", Map.of(), Map.of(), Map.of(), ZoneOffset.ofHours(-5), LONG);
    try (Intake intake = open(behindItsRows, LONG);
        Intake other = open(behindItsRows, LONG)) {
      assertThat(bodies(intake.take(2, Waits.LIMIT))).containsExactly("in 0");
      assertThat(other.take(2, Duration.ZERO)).isEmpty();
    }
  }

  @Test
  void workersInDifferentZonesKeepToEachOthersLeases() {
    new TableFixture(database, TableFixture.Shape.SYMFONY)
        .insert(CANDIDATE.name(), List.of("kept", "dropped"));
    database.execute("UPDATE messenger_messages SET available_at = created_at");
    try (Intake west = open(symfonyIn("America/Los_Angeles"), LONG);
        Intake hung = open(symfonyIn("Asia/Tokyo"), Duration.ofMillis(200));
        Intake next = open(symfonyIn("UTC"), LONG)) {
      west.take(1, Waits.LIMIT);
      List<Claim> dropped = hung.take(1, Waits.LIMIT);
      assertThat(bodies(dropped)).containsExactly("dropped");
      assertThat(bodies(next.take(2, Waits.LIMIT))).containsExactly("dropped");

      hung.settle(List.of(new Settlement.Finish(dropped.get(0))));
      assertThat(database.column("SELECT body FROM messenger_messages")).hasSize(2);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"2026-03-29T00:59:50Z", "2026-10-25T00:59:50Z"})
  void aLeaseKeepsItsLengthAndItsOwnerWhenTheClocksChange(Instant taken) {
    new TableFixture(database, TableFixture.Shape.SYMFONY).insert(CANDIDATE.name(), List.of("job"));
    database.execute("UPDATE messenger_messages SET available_at = created_at");
    Duration lease = Duration.ofSeconds(30);
    try (TableConnection connection =
        new TableConnection(
            TableTestRoute.database(database.url()),
            symfonyIn("Europe/Berlin"),
            ConnectionPurpose.MOVING)) {
      connection.inTransaction(
          (session, table) -> {
            List<RowClaim> claims =
                new RowReservations(session, table, CANDIDATE.name(), taken).reserve(1, lease);
            String length =
                "SELECT %s - %s FROM messenger_messages"
                    .formatted(
                        table.time(ColumnRole.DUE).seconds(),
                        table.time(ColumnRole.RESERVED).seconds());
            assertThat(session.query(length, List.of(), row -> row.getDouble(1)))
                .containsExactly(30.0);

            RowReservations later =
                new RowReservations(session, table, CANDIDATE.name(), taken.plusSeconds(15));
            assertThat(later.stillOurs(claims)).hasSize(1);
            later.renew(claims, lease);
            assertThat(later.stillOurs(claims)).as("after an unconfirmed renewal").hasSize(1);
            return claims;
          });
    }
  }

  private static TableMapping symfonyIn(String zone) {
    return new TableMapping(
        "messenger_messages", Map.of(), Map.of(), Map.of(), ZoneId.of(zone), LONG);
  }

  private Intake open(TableMapping mapping, Duration lease) {
    return open(mapping, lease, Map.of());
  }

  private Intake open(TableMapping mapping, Duration lease, Map<String, String> finished) {
    WorkerSpec spec = new WorkerSpec(CANDIDATE, DLQ, Format.JSON, 8, 16, lease);
    TableSettings settings =
        new TableSettings(
            TableTestRoute.database(database.url()),
            spec.topology(),
            mapping,
            Duration.ofMillis(20));
    Intake intake = new TableIntake(settings, spec, finished);
    intake.open();
    return intake;
  }

  private static List<String> bodies(List<Claim> claims) {
    return TableTestRoute.bodies(claims.stream().map(Claim::message).toList());
  }
}
