package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** An attempt without a line holds a pass back, unless a healthy route explains it. */
class AttemptGapsTest {
  private static final String CHARGE = "'effects':[{'type':'charge'}]";

  @TempDir Path folder;
  private ReportHarness test;
  private int numbers;

  @AfterEach
  void close() {
    test.close();
  }

  private void open(String more) {
    test = new ReportHarness(folder, "share: 50\n" + more);
  }

  /** Messages whose lines have those attempt numbers, the last a success. */
  private List<String> run(int minutesAgo, Side side, int messages, int... attempts) {
    List<String> ids = new ArrayList<>();
    for (int i = 0; i < messages; i++) {
      String id = "g-" + numbers++;
      test.route(minutesAgo, side, id, id);
      report(minutesAgo, side, id, attempts);
      ids.add(id);
    }
    return ids;
  }

  private void report(int minutesAgo, Side side, String id, int... attempts) {
    for (int i = 0; i < attempts.length - 1; i++) {
      test.report(minutesAgo, side, id, "retry", "'attempt':" + attempts[i]);
    }
    int last = attempts[attempts.length - 1];
    test.report(minutesAgo, side, id, "success", "'attempt':" + last, CHARGE);
  }

  private void healthy() {
    for (int minutesAgo : List.of(60, 30, 10)) {
      run(minutesAgo, LEGACY, 100, 1);
      run(minutesAgo, CANDIDATE, 100, 1);
    }
  }

  private Verdict verdict() {
    return test.compare().verdict();
  }

  private Check missing(Side side) {
    return Orders.check(
        test.compare().checks().stream().filter(check -> check.side() == side).toList(), "missing");
  }

  @Test
  void lostRetriesGiveNoPassWhereTheirLinesWouldAbort() {
    open("");
    healthy();
    List<String> ids = run(20, CANDIDATE, 60, 2);
    assertThat(verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(missing(CANDIDATE).detail()).startsWith("60 of 360 messages skip a number");

    ids.forEach(id -> test.report(20, CANDIDATE, id, "retry", "'attempt':1", CHARGE));
    assertThat(missing(CANDIDATE).status()).isEqualTo(Verdict.PASS);
    assertThat(verdict()).isEqualTo(Verdict.ABORT);
  }

  @Test
  void aShadowsLostRetriesCountToo() {
    test = new ReportHarness(folder, "mirror: 100");
    for (String id : run(20, LEGACY, 100, 1)) {
      test.route(20, SHADOW, id, id);
      report(20, SHADOW, id, 1, 3);
    }
    assertThat(missing(SHADOW).status()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void anOutageThatCostsLegacyItsLinesTooExcusesNothing() {
    open("");
    healthy();
    run(10, LEGACY, 60, 2);
    run(10, CANDIDATE, 60, 2);
    assertThat(verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void aRareJobTypeIsJudgedByItself() {
    open("");
    healthy();
    run(10, CANDIDATE, 300, 1);
    for (int i = 0; i < 5; i++) {
      assertThat(missing(CANDIDATE).status()).isEqualTo(Verdict.PASS);
      String id = "refund-" + i;
      Job job = new Job("refund", id, 1, id, null);
      test.route(10, new RoutedMessage(job, CANDIDATE, Reason.BUCKET, null, null));
      report(10, CANDIDATE, id, 2);
    }
    assertThat(missing(CANDIDATE).detail()).startsWith("5 of 5 refund messages skip");
  }

  @Test
  void aKilledWorkersJobsAreNamedAndLaterMessagesOutweighThem() {
    open("");
    healthy();
    run(20, CANDIDATE, 4, 2);
    assertThat(verdict()).isEqualTo(Verdict.INCONCLUSIVE);

    run(8, CANDIDATE, 100, 1);
    assertThat(verdict()).isEqualTo(Verdict.PASS);
    assertThat(missing(CANDIDATE).detail())
        .endsWith("4 of 404 messages skip a number in `attempt`.");
  }

  @Test
  void releasedMovedAndEarlierJobsAreNoGaps() {
    open("");
    healthy();
    run(20, CANDIDATE, 20, 1, 2, 3);
    // Kafka's count starts again with the worker.
    run(20, CANDIDATE, 20, 1, 2, 1);
    run(20, CANDIDATE, 2, IntStream.rangeClosed(1, 100).toArray());
    for (int i = 0; i < 20; i++) {
      // A retry that came back through the source, after the share had risen.
      test.route(25, LEGACY, "moved-" + i, "moved-" + i);
      test.report(25, LEGACY, "moved-" + i, "retry", "'attempt':1");
      test.route(20, CANDIDATE, "moved-" + i, "moved-" + i);
      report(20, CANDIDATE, "moved-" + i, 2);

      test.route(25 * 60, CANDIDATE, "old-" + i, "old-" + i);
      test.report(25 * 60, CANDIDATE, "old-" + i, "retry", "'attempt':1");
      report(20, CANDIDATE, "old-" + i, 2, 3);
    }
    assertThat(missing(CANDIDATE).status()).isEqualTo(Verdict.PASS);
    assertThat(missing(CANDIDATE).detail()).doesNotContain("skip");
  }

  @Test
  void receivesThatTheBrokerCountsOnBothSidesHoldNothingBack() {
    open("");
    healthy();
    for (int minutesAgo : List.of(60, 30, 10)) {
      run(minutesAgo, LEGACY, 20, 2);
      run(minutesAgo, CANDIDATE, 25, 2);
    }
    assertThat(verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void aWrittenLimitAcceptsGaps() {
    open("  abort: {effect_mismatch: 20%}");
    healthy();
    run(20, CANDIDATE, 30, 2);
    assertThat(missing(CANDIDATE).status()).isEqualTo(Verdict.PASS);
  }
}
