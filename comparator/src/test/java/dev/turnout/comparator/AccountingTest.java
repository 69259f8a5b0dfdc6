package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.MessageRef;
import dev.turnout.comparator.report.NamedMessages;
import dev.turnout.comparator.report.Pairs;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class AccountingTest extends ReportHarnessTest {
  private static List<String> ids(NamedMessages messages) {
    return messages.examples().stream().map(MessageRef::messageId).toList();
  }

  @Test
  void accountsForEveryMessageAndNamesTheOddOnes() {
    given("");
    for (String id : List.of("retried", "revived", "failed", "lost", "twice", "both", "reread")) {
      harness.route(20, CANDIDATE, id, id);
    }
    harness.route(19, CANDIDATE, "twice", "twice");
    harness.route(1, CANDIDATE, "young", "young");
    harness.report(18, CANDIDATE, "retried", "success", "'attempt':2");
    harness.report(19, CANDIDATE, "retried", "retry", "'attempt':1");
    harness.report(10, CANDIDATE, "revived", "success");
    harness.report(19, CANDIDATE, "revived", "failed");
    harness.report(19, CANDIDATE, "failed", "failed");
    harness.report(19, CANDIDATE, "lost", "retry", "'trace_id':'t1'");
    harness.report(19, CANDIDATE, "twice", "success");
    harness.report(18, CANDIDATE, "twice", "success");
    harness.report(19, CANDIDATE, "both", "success");
    harness.report(19, LEGACY, "both", "success");
    harness.report(19, CANDIDATE, "reread", "success");
    harness.report(19, CANDIDATE, "reread", "success");

    RouteReport report = harness.compare();
    SideReport side = report.sides().get("candidate");
    assertThat(side.accounting()).isEqualTo(new SideReport.Accounting(8, 5, 1, 1, 1, 0, 0, 0, 1));
    assertThat(List.of(side.messages(), side.attempts(), side.retries()))
        .containsExactly(7L, 10L, 2L);
    assertThat(side.coverage()).isEqualTo(0.75);
    assertThat(side.missing().examples()).extracting(MessageRef::traceId).containsExactly("t1");
    assertThat(ids(side.processedTwice())).containsExactly("twice");
    assertThat(ids(report.processedByBoth())).containsExactly("both");
  }

  @Test
  void joinsOnTheDestinationsIdEvenWhenTwoQueuesHandOutTheSameOnes() {
    given("");
    for (int i = 0; i < 10; i++) {
      Job job = new Job("order.paid", i % 2 == 0 ? null : "own-" + i, 1, "k" + i, null);
      harness.route(20, new RoutedMessage(job, LEGACY, Reason.BUCKET, "" + i, null));
      harness.route(20, new RoutedMessage(job, SHADOW, Reason.BUCKET, "" + (i + 1), "" + i));
      harness.report(19, LEGACY, i == 3 ? "own-3" : "" + i, i == 4 ? "failed" : "success");
      harness.report(19, SHADOW, "" + (i + 1), i == 4 || i == 7 ? "failed" : "success");
    }
    Pairs pairs = harness.compare().pairs();
    assertThat(List.of(pairs.bothSucceeded(), pairs.bothFailed(), pairs.unfinished()))
        .containsExactly(8L, 1L, 0L);
    assertThat(ids(pairs.failedOnlyOnShadow())).containsExactly("own-7");
  }

  private void mirror(String id) {
    harness.route(60, LEGACY, id, id);
    harness.route(60, SHADOW, id, id);
  }

  @Test
  void aPairThatLegacyPassedOnlyWhenRetriedByHandDiffersNeitherInTheTableNorInTheCheck() {
    given("");
    mirror("a");
    harness.report(59, LEGACY, "a", "failed", "'error_type':'Declined'");
    harness.report(30, LEGACY, "a", "success");
    harness.report(59, SHADOW, "a", "failed", "'error_type':'Refused'");

    RouteReport report = harness.compare();

    assertThat(Orders.check(report.checks(), "outcome_mismatch").observed()).isZero();
    assertThat(report.pairs().failedOnlyOnShadow().count()).isZero();
    assertThat(report.pairs().errorTypes())
        .containsExactly(new Pairs.ErrorTypes("Declined", "Refused", 1));
  }

  @Test
  void aDeadLetterWithNoOutcomeDiffersBothInTheTableAndInTheCheck() {
    given("");
    mirror("a");
    harness.report(59, LEGACY, "a", "success");
    BlockWriter dead = new BlockWriter();
    dead.message(
        BlockEntry.Kind.DEAD,
        harness.ago(58).toEpochMilli(),
        new RoutedMessage(new Job(null, "a", 1, "a", null), SHADOW, Reason.BUCKET, null, null));
    harness.store.evidence().append("orders", dead.drain(), List.of());

    RouteReport report = harness.compare();

    assertThat(Orders.check(report.checks(), "outcome_mismatch").observed()).isEqualTo(1);
    assertThat(ids(report.pairs().failedOnlyOnShadow())).containsExactly("a");
    assertThat(report.pairs().unfinished()).isZero();
  }

  @Test
  void setsJobTypesSideBySideUnderTheMessagesName() {
    given("job_types: {'App\\Charge': charge}");
    for (int i = 1; i <= 100; i++) {
      harness.report(
          9,
          LEGACY,
          "m" + i,
          "success",
          "'job_type':'App\\\\Charge'",
          "'duration_ms':" + i,
          "'db_ms':8");
      harness.report(
          9,
          CANDIDATE,
          "n" + i,
          i > 90 ? "failed" : "success",
          "'job_type':'charge'",
          i > 90 ? "'error_type':'Timeout'" : "'cpu_ms':1");
    }
    harness.report(9, LEGACY, "r", "success", "'job_type':'Refund'");
    RouteReport report = harness.compare();
    Map<String, JobTypeReport> charge = report.jobTypes().get("App\\Charge");
    assertThat(charge.get("legacy").durationMs())
        .isEqualTo(new JobTypeReport.Percentiles(50, 95, 99, 100));
    assertThat(charge.get("legacy").means()).isEqualTo(Map.of("duration_ms", 50.5, "db_ms", 8.0));
    assertThat(charge.get("candidate").errorTypes()).isEqualTo(Map.of("Timeout", 10L));
    assertThat(report.sides().get("candidate").unseenJobTypes()).containsExactly("Refund");
    assertThat(report.sides().get("candidate").unseenHours()).hasSize(23);
    assertThat(report.findings())
        .contains("App\\Charge fails in 10% of messages on the candidate, and in 0% on legacy.");
  }

  @Test
  void aReplaysSuccessIsShownButDoesNotEraseTheFirstRunsFailure() {
    given("");
    BlockWriter replay = new BlockWriter();
    for (String id : List.of("fixed", "never-run")) {
      harness.route(60, LEGACY, id, id);
      harness.route(60, SHADOW, id, id);
      harness.report(60, LEGACY, id, "success");
      RoutedMessage copy =
          new RoutedMessage(new Job(null, id, 1, id, null), SHADOW, Reason.BUCKET, null, null);
      replay.message(BlockEntry.Kind.REPLAYED, harness.ago(10).toEpochMilli(), copy);
      harness.report(9, SHADOW, id, "success");
    }
    harness.report(59, SHADOW, "fixed", "failed");
    harness.store.evidence().append("orders", replay.drain(), List.of());
    RouteReport report = harness.compare();
    assertThat(ids(report.pairs().failedOnlyOnShadow())).containsExactly("fixed");
    assertThat(report.pairs().bothSucceeded()).isEqualTo(1);
    assertThat(report.replay().bothSucceeded()).isEqualTo(2);
  }

  @Test
  void countsAreTheSameWhenTheEvidenceOutgrowsMemory() {
    given("");
    String padding = "x".repeat(400);
    for (int i = 0; i < 30_000; i++) {
      harness.route(20, CANDIDATE, padding + i, "k" + i);
      if (i % 1000 != 0) {
        harness.report(19, CANDIDATE, padding + i, i % 100 == 1 ? "failed" : "success");
      }
    }
    assertThat(harness.compare().sides().get("candidate").accounting())
        .isEqualTo(new SideReport.Accounting(30_000, 29_670, 300, 0, 30, 0, 0, 0, 0));
  }
}
