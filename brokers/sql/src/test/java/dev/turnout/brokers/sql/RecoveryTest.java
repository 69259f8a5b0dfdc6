package dev.turnout.brokers.sql;

import static dev.turnout.brokers.sql.TableTestRoute.CANDIDATE;
import static dev.turnout.brokers.sql.TableTestRoute.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.tables.Schemas;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Taking work back: a side's backlog, and dead letters under a queue name. */
@ParameterizedClass
@EnumSource(TestDatabase.Kind.class)
class RecoveryTest {
  private static final QueueRef DLQ = QueueRef.named("dlq");

  private final TestDatabase database;
  private final long now = Instant.now().getEpochSecond();

  RecoveryTest(TestDatabase.Kind kind) {
    database = kind.create();
  }

  @Test
  void aBacklogIsAllButLiveReservationsAndKeepsDueTimesButNotAttempts() {
    Schemas.laravelJobs(database);
    add(CANDIDATE, "ready", 0, null, now);
    add(CANDIDATE, "delayed", 2, null, now + 600);
    add(CANDIDATE, "abandoned", 1, now - 7200, now - 7200);
    add(CANDIDATE, "running", 1, now, now);
    add(DLQ, "dead", 3, null, now);

    try (Broker broker = TableTestRoute.open(database, "jobs");
        Source backlog = broker.backlog(CANDIDATE)) {
      Batch batch = TableTestRoute.next(backlog);
      TableTestRoute.sendAll(batch, LEGACY);
      batch.settle().join();

      assertThat(
              database.column(
                  "SELECT payload FROM jobs WHERE queue = ? ORDER BY id", LEGACY.name()))
          .containsExactly("ready", "delayed", "abandoned");
      assertThat(
              database.query("SELECT attempts, available_at FROM jobs WHERE payload = 'delayed'"))
          .containsExactly(List.of("0", Long.toString(now + 600)));
      assertThat(backlog.fetch(Duration.ZERO)).isNull();
      BooleanSupplier drained = broker.drained(CANDIDATE);
      assertThat(drained.getAsBoolean()).isFalse();
      database.execute(
          "UPDATE jobs SET reserved_at = NULL, available_at = ? WHERE payload = 'running'",
          now + 600);
      assertThat(drained.getAsBoolean()).isFalse();
      database.execute("DELETE FROM jobs WHERE payload = 'running'");
      assertThat(drained.getAsBoolean()).isTrue();
    }
  }

  @Test
  void aPassGivesWhatWasThereAndAReplayStartsTheAttemptsAnew() {
    TableFixture fixture = new TableFixture(database);
    add(DLQ, "first", 3, null, now - 600);
    fixture.insert(DLQ.name(), Collections.nCopies(250, "more"));

    try (Broker broker = TableTestRoute.open(database, "jobs");
        DeadLetterReader box = broker.openDeadLetters(DLQ);
        Sink legacy = broker.liveSink(LEGACY)) {
      add(DLQ, "late", 0, null, now);
      List<DeadLetter> page = box.next();
      DeadLetter first = page.get(0);
      assertThat(legacy.send(List.of(first.message(), first.message())).join())
          .containsExactly(new SendResult.Confirmed(first.id()), new SendResult.Gone());
      box.remove(page.subList(0, 2));

      assertThat(first.attempts()).isEqualTo(3);
      assertThat(page.size() + box.next().size()).isEqualTo(box.size()).isEqualTo(251);
      assertThat(box.next()).isEmpty();
      assertThat(
              database.query("SELECT payload, attempts FROM jobs WHERE queue = ?", LEGACY.name()))
          .containsExactly(List.of("first", "0"));
      assertThat(broker.probe(LEGACY).age()).isLessThan(Duration.ofMinutes(5));
      assertThat(broker.probe(DLQ).ready()).isEqualTo(250);
    }
  }

  @Test
  void keepsAReplayedLetterThatFailsAgainBeforeItIsRemoved() {
    Schemas.laravelJobs(database);
    add(DLQ, "stubborn", 3, null, now);
    try (Broker broker = TableTestRoute.open(database, "jobs");
        DeadLetterReader box = broker.openDeadLetters(DLQ);
        Sink legacy = broker.liveSink(LEGACY)) {
      List<DeadLetter> letters = box.next();
      legacy.send(List.of(letters.get(0).message())).join();
      database.execute("UPDATE jobs SET queue = 'dlq'");
      box.remove(letters);

      assertThat(broker.probe(DLQ).ready()).isEqualTo(1);
    }
  }

  @Test
  void countsAnOldJobThatFailsAfterHundredsOfNewerOnes() {
    TableFixture fixture = new TableFixture(database);
    add(CANDIDATE, "old", 0, null, now);
    fixture.insert(DLQ.name(), Collections.nCopies(600, "dead"));
    try (Broker broker = TableTestRoute.open(database, "jobs")) {
      DeadLetterCounter letters = broker.deadLetterCounter(DLQ);
      String start = letters.since(null).cursor();
      fixture.insert(DLQ.name(), List.of("new"));
      DeadLetterCounter.Arrivals first = letters.since(start);
      database.execute("UPDATE jobs SET queue = 'dlq' WHERE payload = 'old'");
      DeadLetterCounter.Arrivals second = letters.since(first.cursor());

      assertThat(List.of(first, second, letters.since(second.cursor())))
          .extracting(arrivals -> arrivals.count() + " " + arrivals.doubt())
          .containsExactly("1 null", "1 null", "0 null");
    }
  }

  @Test
  void aTableThatKeepsFinishedRowsIsDrainedOnlyWhenNoneIsRunning() {
    database.execute(
        "CREATE TABLE work (id VARCHAR(36) PRIMARY KEY, queue VARCHAR(64), payload TEXT,"
            + " ticket INTEGER UNIQUE, status VARCHAR(9))");
    database.execute("INSERT INTO work VALUES ('a', ?, '', 1, 'busy')", LEGACY.name());
    database.execute("INSERT INTO work VALUES ('b', 'dlq', 'dead', 2, 'new')");

    try (Broker blind = TableTestRoute.open(database.url(), work(Map.of()));
        Broker broker = TableTestRoute.open(database.url(), work(Map.of("status", "busy")));
        DeadLetterReader box = broker.openDeadLetters(DLQ);
        Sink sink = broker.liveSink(CANDIDATE)) {
      assertThatThrownBy(blind.drained(LEGACY)::getAsBoolean).hasMessageContaining("`running`");
      assertThat(broker.probe(LEGACY).inFlight()).isEqualTo(1);
      database.execute("UPDATE work SET status = 'done' WHERE id = 'a'");
      assertThat(broker.drained(LEGACY).getAsBoolean()).isTrue();

      assertThat(sink.send(List.of(box.next().get(0).message())).join())
          .containsExactly(new SendResult.Confirmed("b"));
      assertThat(broker.check())
          .extracting(Finding::text)
          .satisfiesExactly(
              text -> assertThat(text).startsWith("No index covers work.queue"),
              text -> assertThat(text).contains("unique on ticket"));
    }
  }

  private static TableMapping work(Map<String, String> running) {
    return new TableMapping(
        "work", Map.of(), Map.of("status", "new"), running, null, Duration.ofHours(1));
  }

  private void add(QueueRef queue, String payload, int attempts, Long reserved, long due) {
    database.execute(
        "INSERT INTO jobs (queue, payload, attempts, reserved_at, available_at, created_at)"
            + " VALUES (?, ?, ?, ?, ?, ?)",
        queue.name(),
        payload,
        attempts,
        reserved,
        due,
        now);
  }
}
