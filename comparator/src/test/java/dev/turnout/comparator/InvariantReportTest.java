package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.turnout.comparator.report.Verdict;
import dev.turnout.testkit.tables.TestDatabase;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InvariantReportTest extends ReportHarnessTest {
  @Test
  void aReportAbortsOnTheCandidatesNewViolationAlone() {
    TestDatabase shop = TestDatabase.Kind.SQLITE.create();
    shop.execute("CREATE TABLE debts (id INT)");
    given(
        "abort: {invariants: {debts: {database: '%s', query: SELECT id FROM debts}}}"
            .formatted(shop.url()));
    assertThat(harness.check("invariant:debts").status()).isEqualTo(Verdict.PASS);
    harness.route(0, CANDIDATE, "m-1", "1");
    harness.report(0, CANDIDATE, "m-1", "success");
    harness.route(0, LEGACY, "m-2", "2");
    harness.report(0, LEGACY, "m-2", "success");
    shop.execute("INSERT INTO debts VALUES (1), (2)");

    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> harness.compare().verdict() == Verdict.ABORT);
    assertThat(harness.check("invariant:debts").detail())
        .contains("violated for 1 key", "message m-1");
  }
}
