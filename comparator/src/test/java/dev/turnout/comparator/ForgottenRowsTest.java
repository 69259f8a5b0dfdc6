package dev.turnout.comparator;

import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.forget.KeyErasure;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.comparator.tally.ComparisonProgress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A forgotten key's rows cannot be looked up in the user's tables. */
class ForgottenRowsTest extends ReportHarnessTest {
  @ParameterizedTest
  @CsvSource({
    "77.25, 0, PASS, PASS",
    "7725, 0, ABORT, INCONCLUSIVE",
    "7725, 1%, INCONCLUSIVE, INCONCLUSIVE"
  })
  void rowsThatDifferedKeepTheirTimeFromPassing(
      String total, String limit, Verdict before, Verdict after) throws SQLException {
    given(
        """
        rows:
            invoices:
              legacy: {database: "sqlite:shop.db", table: invoices}
              shadow: {table: invoices}
              key: [order_id]
          abort: {row_mismatch: %s}
        """
            .formatted(limit));
    try (Connection shop = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        Statement sql = shop.createStatement()) {
      sql.execute("CREATE TABLE invoices (order_id INTEGER, total DECIMAL(10, 2))");
      sql.execute(
          "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 150) INSERT INTO invoices SELECT i, 77.25 FROM n");
    }
    for (int order = 1; order <= 150; order++) {
      String id = "m-" + order;
      harness.route(2, LEGACY, id, "" + order);
      harness.route(2, SHADOW, id, "" + order);
      harness.report(2, LEGACY, id, "success");
      String rows = "'rows':{'invoices':[{'order_id':%d,'total':%s}]}";
      harness.report(2, SHADOW, id, "success", rows.formatted(order, order == 7 ? total : "77.25"));
    }
    assertThat(harness.compare().verdict()).isEqualTo(before);

    KeyErasure erasure =
        new KeyErasure(harness.store, harness.route, "7", ComparisonProgress.UNWATCHED);
    assertThat(erasure.holdTableAborts(harness.config)).isEqualTo(before != Verdict.PASS);
    erasure.erase();

    assertThat(harness.compare().rows().get("invoices").compared()).isEqualTo(149);
    assertThat(harness.compare().verdict()).isEqualTo(after);
  }
}
