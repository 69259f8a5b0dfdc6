package dev.turnout.comparator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TooMuchEvidenceTest {
  @Test
  void jobTypesPastTheLimitAreCountedTogetherAndStillJudged(@TempDir Path folder) {
    try (ReportHarness harness =
        new ReportHarness(folder, "abort: {jobs: {refund: {error_rate: 1%}}}")) {
      for (int i = 0; i < 21_000; i++) {
        harness.report(5, Side.CANDIDATE, "m" + i, "success", "'job_type':'order-" + i + "'");
      }
      for (int i = 0; i < 10; i++) {
        harness.report(5, Side.CANDIDATE, "r" + i, "failed", "'job_type':'refund'");
      }

      RouteReport report = harness.compare();

      assertThat(report.jobTypes()).hasSize(1001).containsKey("(other)");
      assertThat(
              report.jobTypes().values().stream()
                  .mapToLong(sides -> sides.get("candidate").messages())
                  .sum())
          .isEqualTo(21_010);
      assertThat(report.notes()).anyMatch(note -> note.contains("more than 1,000 job types"));
      assertThat(Orders.check(report.checks(), "error_rate:refund").status())
          .isEqualTo(Verdict.ABORT);
    }
  }

  @Test
  void aFloodUnderOneIdLeavesItsRouteInconclusiveAndTheOthersJudged(@TempDir Path folder) {
    String other =
        "mirror: 0\n refunds: {broker: 'sqlite:jobs.db', table: jobs, source: a, legacy: b, key: id}";
    try (ReportHarness harness = new ReportHarness(folder, other)) {
      for (int i = 0; i < 13_000; i++) {
        harness.report(
            5,
            Side.CANDIDATE,
            "same",
            "success",
            "'rows':{'t':[{'v':'" + i + "x".repeat(4000) + "'}]}");
      }
      harness.save();
      Report report =
          new ReportGenerator(harness.config, harness.store)
              .report(List.of("orders", "refunds"), Period.since(harness.ago(60)), false);

      assertThat(report.routes().get("orders").verdict()).isEqualTo(Verdict.INCONCLUSIVE);
      assertThat(report.routes().get("orders").sides()).isEmpty();
      assertThat(report.routes().get("refunds").sides()).containsKey("legacy");
      for (ReportFormat format : ReportFormat.values()) {
        assertThat(format.render(report)).contains("under one message id");
      }
    }
  }
}
