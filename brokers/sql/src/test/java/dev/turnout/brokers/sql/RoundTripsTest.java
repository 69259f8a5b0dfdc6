package dev.turnout.brokers.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.sql.intake.TableIntake;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A distant database charges for each statement, so their number must not grow with the rows. */
class RoundTripsTest {
  private static final QueueRef DLQ = QueueRef.named("dlq");

  private final TestDatabase database = TestDatabase.Kind.MARIADB.create();

  @Test
  void largeJobsAreTakenBuriedListedAndReplayedTogether() {
    List<String> jobs = IntStream.range(0, 150).mapToObj(n -> n + "x".repeat(17_000)).toList();
    new TableFixture(database).insert(TableTestRoute.CANDIDATE.name(), jobs);
    WorkerSpec spec =
        new WorkerSpec(TableTestRoute.CANDIDATE, DLQ, Format.JSON, 150, 150, Duration.ofMinutes(5));
    TableSettings settings =
        new TableSettings(
            TableTestRoute.database(database.url()),
            spec.topology(),
            TableMapping.of("jobs"),
            Duration.ofMillis(20));
    long before = statements();
    try (Intake intake = new TableIntake(settings, spec, Map.of())) {
      FailureMarks marks = new FailureMarks("declined", 1, Instant.now());
      intake.settle(
          intake.take(150, Waits.LIMIT).stream()
              .<Settlement>map(claim -> new Settlement.Bury(claim, marks))
              .toList());
    }
    try (Broker broker = settings.open();
        DeadLetterReader box = broker.openDeadLetters(DLQ);
        Sink sink = broker.liveSink(TableTestRoute.LEGACY)) {
      sink.send(box.next().stream().map(DeadLetter::message).toList()).join();
    }

    assertThat(statements() - before).isLessThan(75);
    assertThat(
            database.column(
                "SELECT payload FROM jobs WHERE queue = ? ORDER BY id",
                TableTestRoute.LEGACY.name()))
        .isEqualTo(jobs);
  }

  private long statements() {
    return Long.parseLong(database.query("SHOW GLOBAL STATUS LIKE 'Questions'").get(0).get(1));
  }
}
