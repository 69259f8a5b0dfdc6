package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.turnout.comparator.forget.KeyErasure;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.ComparisonProgress;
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

  @Test
  void forgettingAKeyDoesNotExcuseItsViolation() {
    TestDatabase shop = TestDatabase.Kind.SQLITE.create();
    shop.execute("CREATE TABLE debts (id INT)");
    given(
        "abort: {invariants: {debts: {database: '%s', query: SELECT id FROM debts}}}"
            .formatted(shop.url()));
    harness.route(1, CANDIDATE, "m-1", "7");
    harness.report(1, CANDIDATE, "m-1", "success");
    shop.execute("INSERT INTO debts VALUES (7)");
    assertThat(harness.check("invariant:debts").status()).isEqualTo(Verdict.INCONCLUSIVE);

    new KeyErasure(harness.store, harness.route, "7", ComparisonProgress.UNWATCHED).erase();

    Check after = harness.check("invariant:debts");
    assertThat(after.status()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(after.detail()).contains("1 key with messages that were since forgotten");
  }
}
