package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.connections.Database;
import dev.turnout.connections.Url;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.Store;
import dev.turnout.store.blocks.AttemptResult;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.Waits;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HardLimitsTest extends GuardHarnessTest {
  @Test
  void abortsOnTheFirstLookAtTenFailures() {
    given(50, "abort: {error_rate: 2%}");
    expect(INCONCLUSIVE);
    harness.traffic(CANDIDATE, 200, SUCCESS);
    expect(PASS);
    harness.traffic(CANDIDATE, 9, FAILED);
    expect(INCONCLUSIVE);
    harness.traffic(CANDIDATE, 1, FAILED);
    assertThat(harness.check("error_rate").detail())
        .isEqualTo("10 of 210 messages failed on the candidate (4.76%), above 2%.");
    expect(ABORT);
  }

  @Test
  void startsEachStepOnFreshEvidence() {
    given(50, "");
    harness.traffic(CANDIDATE, 50, FAILED);
    expect(ABORT);
    harness.pass(1);
    harness.step(50);
    expect(INCONCLUSIVE);
    harness.traffic(LEGACY, 100, SUCCESS);
    harness.traffic(CANDIDATE, 100, SUCCESS);
    expect(PASS);
  }

  @Test
  void joinsOutcomesThatComeBeforeTheLedgerOrNameTheDestinationsId() {
    given(100, "abort: {error_rate: 5%}");
    for (int i = 0; i < 100; i++) {
      harness.report(CANDIDATE, i % 2 == 0 ? "own" + i : "given" + i, SUCCESS);
    }
    expect(INCONCLUSIVE);
    for (int i = 0; i < 200; i++) {
      harness.route(
          new RoutedMessage(
              new Job("paid", i % 4 == 3 ? null : "own" + i, 1, "k" + i, null),
              CANDIDATE,
              Reason.BUCKET,
              "given" + i,
              null));
      if (i >= 100) {
        harness.report(CANDIDATE, i % 2 == 0 ? "own" + i : "given" + i, SUCCESS);
      }
    }
    harness.pass(6);
    assertThat(harness.check("missing").detail()).startsWith("0 of 200 messages");
    assertThat(harness.check("error_rate").detail()).startsWith("0 of 200 messages");
  }

  @Test
  void letsALaterSuccessWinUnlessItIsOfAReplayedDeadLetter() {
    given(100, "abort: {error_rate: 5%}");
    List<String> first = harness.traffic(CANDIDATE, 100, FAILED);
    harness.pass(0.1);
    first.forEach(id -> harness.report(CANDIDATE, id, SUCCESS));
    expect(PASS);
    List<String> dead = harness.traffic(CANDIDATE, 20, FAILED);
    harness.pass(0.1);
    dead.forEach(
        id ->
            harness.report(
                CANDIDATE, harness.route(CANDIDATE, "paid", id, "k" + id, Reason.RESENT), SUCCESS));
    expect(ABORT);
  }

  @Test
  void doesNotMissWhatWasMovedToLegacy() {
    given(100, "abort: {error_rate: 5%}");
    harness.traffic(CANDIDATE, 100, SUCCESS);
    List<String> waiting = harness.traffic(CANDIDATE, 50, null);
    harness.pass(6);
    expect(INCONCLUSIVE);
    waiting.forEach(id -> harness.route(LEGACY, "paid", id, "k" + id, Reason.RECLAIMED));
    expect(PASS);
  }

  @Test
  void seesFailuresThatAreReportedLongAfterTheirWindow() {
    given(100, "abort: {error_rate: 5%}");
    List<String> ids = harness.traffic(CANDIDATE, 50, null);
    Instant then = harness.now;
    harness.pass(90);
    expect(INCONCLUSIVE);
    harness.traffic(CANDIDATE, 1, null);
    Instant now = harness.now;
    harness.now = then;
    ids.forEach(id -> harness.report(CANDIDATE, id, FAILED));
    harness.now = now;
    expect(ABORT);
  }

  @Test
  void passesAQuietRouteOnItsLatestMessages() {
    given(100, "abort: {error_rate: 5%}");
    for (int hour = 0; hour < 6; hour++) {
      expect(INCONCLUSIVE);
      harness.pass(60);
      harness.traffic(CANDIDATE, 10, SUCCESS);
    }
    expect(PASS);
    harness.traffic(CANDIDATE, 3, null);
    harness.pass(60);
    assertThat(harness.check("missing").detail()).startsWith("3 of 63 messages");
    expect(INCONCLUSIVE);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void agreesWithAReportOnEvidenceInAnyOrder(int seed) {
    given(50, "abort: {duration: {p90: 90ms}, jobs: {refund: {error_rate: 10%}}}");
    Random random = new Random(seed);
    List<Runnable> events = new ArrayList<>();
    for (int i = 0; i < 2000; i++) {
      Side side = random.nextBoolean() ? LEGACY : CANDIDATE;
      String id = "r" + i;
      String key = "k" + random.nextInt(300);
      String type = i % 5 == 0 ? "refund" : "paid";
      events.add(() -> harness.route(side, type, id, key, Reason.BUCKET));
      for (int attempts = random.nextInt(200) == 0 ? 0 : 1 + random.nextInt(2);
          attempts > 0;
          attempts--) {
        AttemptResult result =
            attempts > 1 ? AttemptResult.RETRY : random.nextInt(100) < 2 * seed ? FAILED : SUCCESS;
        int millis = random.nextInt(94 + seed);
        events.add(() -> harness.report(side, id, result, millis, ""));
      }
    }
    Collections.shuffle(events, random);
    for (int i = 0; i < events.size(); i++) {
      events.get(i).run();
      if (i % 500 == 0) {
        harness.judge();
      }
    }
    harness.pass(6);
    List<String> live = harness.judge().checks().stream().map(Check::detail).toList();

    assertThat(harness.report().checks())
        .extracting(Check::detail)
        .hasSizeGreaterThan(5)
        .isEqualTo(live);
  }

  @Test
  void judgesAJobTypeByItsOwnLimits() {
    given(
        100, "abort: {error_rate: 2%, jobs: {flaky: {error_rate: 50%}, refund: {error_rate: 1%}}}");
    harness.traffic(CANDIDATE, 5000, SUCCESS);
    harness.traffic(CANDIDATE, "flaky", 300, SUCCESS);
    harness.traffic(CANDIDATE, "flaky", 200, FAILED);
    expect(INCONCLUSIVE);
    harness.traffic(CANDIDATE, "refund", 300, SUCCESS);
    expect(PASS);
    harness.traffic(CANDIDATE, "refund", 10, FAILED);
    assertThat(harness.judge().checks().get(0))
        .extracting(Check::name, Check::status)
        .containsExactly("error_rate:refund", ABORT);
  }

  @Test
  void abortsOnASlowPercentile() {
    given(100, "abort: {error_rate: 5%, duration: {p95: 2s}}");
    harness.traffic(CANDIDATE, 190, SUCCESS);
    harness
        .traffic(CANDIDATE, 10, null)
        .forEach(id -> harness.report(CANDIDATE, id, SUCCESS, 2001, ""));
    expect(PASS);
    harness
        .traffic(CANDIDATE, 1, null)
        .forEach(id -> harness.report(CANDIDATE, id, SUCCESS, 2001, ""));
    assertThat(harness.check("duration_p95").detail())
        .isEqualTo("11 of 201 messages took longer than 2 s on the candidate (5.47%), above 5%.");
  }

  @Test
  void abortsWhenNothingConsumesForFiveMinutes() {
    given(50, "");
    for (int i = 0; i <= 10; i++) {
      harness.queue(CANDIDATE, 1 + i, false);
      expect(INCONCLUSIVE);
      harness.pass(0.5);
    }
    harness.queue(CANDIDATE, 20, false);
    assertThat(harness.check("no_consumer").status()).isEqualTo(ABORT);
  }

  @Test
  void abortsOnDeadLetters() {
    given(50, "abort: {dlq_arrivals: 5}");
    Instant since = harness.now;
    harness.pass(0.2);
    harness
        .store
        .readings()
        .add(
            "orders",
            List.of(
                new SideReading(
                    CANDIDATE, SideReading.Subject.DLQ, harness.now, 6L, null, since, null)));
    assertThat(harness.check("dlq_arrivals").status()).isEqualTo(ABORT);
  }

  @Test
  void remembersDifferingEffectsForTheWholeStep() {
    given(0, "abort: {effect_mismatch: 1%}");
    for (int i = 0; i < 100; i++) {
      for (Side side : List.of(LEGACY, SHADOW)) {
        harness.route(side, "paid", "e" + i, "k" + i, Reason.BUCKET);
        harness.report(
            side,
            "e" + i,
            SUCCESS,
            1,
            "[{\"type\":\"mail\",\"to\":%d}]".formatted(side == SHADOW && i < 10 ? -1 : i));
      }
    }
    expect(ABORT);
    harness.pass(60);
    harness.mirrored(100, SUCCESS);
    harness.judge();
    assertThat(harness.check("effect_mismatch").detail())
        .startsWith(
            "10 of 100 effects differ (10%), above 1%. To accept that, write `abort.effect_mismatch: 20%`");
  }

  @Test
  void knowsLegacyByAConsumerADrainingQueueOrAnOutcome() {
    given(100, "abort: {error_rate: 5%}");
    harness.queue(LEGACY, 5, false);
    assertThat(harness.judge().legacyAlive()).isFalse();
    harness.pass(0.1);
    harness.queue(LEGACY, 4, false);
    assertThat(harness.judge().legacyAlive()).isTrue();
    harness.pass(30);
    assertThat(harness.judge().legacyAlive()).isFalse();
    harness.queue(LEGACY, 0, true);
    assertThat(harness.judge().legacyAlive()).isTrue();
    harness.pass(30);
    harness.traffic(LEGACY, 1, SUCCESS);
    harness.pass(1);
    harness.step(100);
    assertThat(harness.judge().legacyAlive()).isTrue();
  }

  @Test
  void comparesRowsWithoutHoldingUpTheOtherLimits() throws SQLException {
    given(
        0,
        """
        abort: {row_mismatch: 0%}
        rows:
          invoices: {legacy: {database: 'sqlite:shop.db', table: a}, shadow: {database: 'sqlite:shop.db', table: b}, key: [id], scope: all}
        """);
    try (java.sql.Connection shop =
            DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        java.sql.Statement sql = shop.createStatement()) {
      sql.execute("CREATE TABLE a AS SELECT 1 AS id, 10 AS total");
      sql.execute("CREATE TABLE b AS SELECT 1 AS id, 11 AS total");
      sql.execute("BEGIN EXCLUSIVE");
      harness.mirrored(100, SUCCESS);
      assertThat(harness.judge().checks())
          .filteredOn(check -> check.status() != PASS)
          .extracting(Check::name)
          .containsExactly("row_mismatch");
      harness.mirrored(20, FAILED);
      assertThat(harness.check("error_rate").status()).isEqualTo(ABORT);
      assertThat(harness.check("row_mismatch").detail())
          .isEqualTo("The tables have not been read yet.");
      sql.execute("COMMIT");
    }
    Waits.forThat("the rows are compared")
        .until(() -> harness.check("row_mismatch").status() == ABORT);
  }

  @Test
  void aLiveSplitWhoseRowsCannotBeReadIsNoPass() {
    given(
        50,
        """
        abort: {row_mismatch: 1%}
        rows:
          invoices: {legacy: {database: 'sqlite:gone.db', table: a}, key: [id]}
        """);
    harness.traffic(LEGACY, 100, SUCCESS);
    harness.traffic(CANDIDATE, 100, SUCCESS);
    harness.pass(1);

    Waits.forThat("the read fails")
        .until(
            () -> harness.check("row_mismatch").detail().contains("cannot read the legacy rows"));

    assertThat(harness.check("row_mismatch").side()).isEqualTo(CANDIDATE);
    expect(INCONCLUSIVE);
  }

  @Test
  void isInconclusiveWhileTheStoreCannotBeRead() {
    given(50, "");
    try (Store broken = new Store(Database.of(Url.parse("sqlite:."), folder))) {
      Judgement judgement = new Guard(broken).judge(harness.route, harness.step, harness.now);
      assertThat(judgement.verdict()).isEqualTo(INCONCLUSIVE);
      assertThat(judgement.checks()).extracting(Check::name).containsExactly("store");
    }
  }
}
