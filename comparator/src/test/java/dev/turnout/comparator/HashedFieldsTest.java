package dev.turnout.comparator;

import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.common.Json;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HashedFieldsTest {
  private static final String STORE_KEY = "\nstore_key: " + "s".repeat(32);
  private static final String ROWS =
      "rows: {invoices: {legacy: {database: \"sqlite:shop.db\", table: invoices}, key: [order_id]}}\n  ";

  @TempDir Path folder;

  @Test
  void hashedRowsCompareWithLegacysTableAndAReportShowsNeitherSidesValue() throws SQLException {
    try (Connection shop = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        Statement sql = shop.createStatement();
        ReportHarness harness = new ReportHarness(folder, ROWS + hash("a", "[email, phone]"))) {
      sql.execute("CREATE TABLE invoices (order_id INT, email TEXT, phone INT, note TEXT)");
      for (int order = 1; order <= 3; order++) {
        sql.execute(
            "INSERT INTO invoices VALUES (" + order + ", 'ann@x.test', 4917012, 'To ann@x.test')");
        String row =
            "'rows':{'invoices':[{'order_id':%d,'email':'ann@x.test','phone':'%d','note':'To ann@x.test'}]}"
                .formatted(order, order == 3 ? 4917013 : 4917012);
        harness.route(2, LEGACY, "m-" + order, "" + order);
        harness.route(2, SHADOW, "m-" + order, "" + order);
        harness.report(2, LEGACY, "m-" + order, "success");
        harness.report(2, SHADOW, "m-" + order, "success", row);
      }
      RouteReport report = harness.whole(true).routes().get("orders");

      assertThat(report.rows().get("invoices").matched()).isEqualTo(2);
      assertThat(report.rows().get("invoices").mismatched()).isOne();
      assertThat(Json.write(report.rows()))
          .contains("their hashes differ", "~hash.")
          .doesNotContain("4917012", "4917013", "ann@x.test");
    }
  }

  @Test
  void aHashedTimeHasItsTablesZoneAndAValueInJsonIsHiddenInTheWholeRow() throws SQLException {
    String rows =
        ROWS.replace(
            "table: invoices}", "table: invoices, zone: Asia/Tokyo}, shadow: {zone: Asia/Tokyo}");
    try (Connection shop = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        Statement sql = shop.createStatement();
        ReportHarness harness =
            new ReportHarness(folder, rows + hash("a", "[born, email, emial]"))) {
      sql.execute("CREATE TABLE invoices (order_id INT, born TEXT, who TEXT, note TEXT)");
      for (int order = 1; order <= 2; order++) {
        sql.execute(
            "INSERT INTO invoices VALUES (%d, '1990-01-31 14:05:00', '{\"email\":\"ann@x.test\"}', 'To ann@x.test')"
                .formatted(order));
        String row =
            "'rows':{'invoices':[{'order_id':%d,'born':'1990-01-31 14:05:00','who':{'email':'ann@x.test'},'note':'%s ann@x.test'}]}"
                .formatted(order, order == 2 ? "For" : "To");
        harness.route(2, LEGACY, "m-" + order, "" + order);
        harness.route(2, SHADOW, "m-" + order, "" + order);
        harness.report(2, LEGACY, "m-" + order, "success");
        harness.report(2, SHADOW, "m-" + order, "success", row);
      }
      RouteReport report = harness.whole(true).routes().get("orders");

      assertThat(report.rows().get("invoices").matched()).isOne();
      assertThat(Json.write(report.rows())).contains("To ~hash.").doesNotContain("ann@", "1990");
      assertThat(report.notes()).anyMatch(note -> note.contains("names emial, which no outcome"));
    }
  }

  @Test
  void theFlagsOfALiveSplitShowNoNamedValue() throws SQLException {
    try (Connection shop = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        Statement sql = shop.createStatement();
        ReportHarness harness = new ReportHarness(folder, ROWS + hash("a", "[email, salary]"))) {
      sql.execute("CREATE TABLE invoices (order_id INT, email TEXT, salary INT, note TEXT)");
      shop.setAutoCommit(false);
      for (int order = 1; order <= 600; order++) {
        Side side = order % 2 == 0 ? LEGACY : Side.CANDIDATE;
        sql.execute(
            "INSERT INTO invoices VALUES (%d, '%s@x.test', %d, 'To %2$s@x.test')"
                .formatted(order, side, (side == LEGACY ? 7654000 : 987654000) + order));
        harness.route(2, side, "m-" + order, "" + order);
        harness.report(2, side, "m-" + order, "success");
      }
      shop.commit();

      assertThat(Json.write(harness.whole(true).routes().get("orders").rows()))
          .contains("values that the other never does", "far larger", "To ~hash.")
          .doesNotContain("@x.test", "7654002", "7654001");
    }
  }

  @Test
  void evidenceFromBeforeAFieldWasNamedStillCompares() {
    report(LEGACY, "mirror: 100" + STORE_KEY);
    assertThat(report(SHADOW, hash("a", "[email]")).verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void aChangedKeyIsNeitherAPassNorAnAbort() {
    report(LEGACY, hash("a", "[email]"));
    assertUnjudged(report(SHADOW, hash("b", "[email]")));
  }

  @Test
  void aRemovedKeyIsNeitherAPassNorAnAbort() {
    report(LEGACY, hash("a", "[email]"));
    assertUnjudged(report(SHADOW, "mirror: 100" + STORE_KEY));
  }

  @Test
  void theFileRefusesWhatWouldLeakOrCouldNotCompare() {
    assertRefused(hash("a", "[email]").replace(STORE_KEY, ""), "needs a store_key");
    assertRefused(ROWS + hash("a", "[order_id]"), "route_key: false");
    assertRefused(ROWS + hash("a", "[invoices.order_id]"), "needs as a key");
    assertRefused("effects: {tolerance: {sum: 1}}\n  " + hash("a", "[pay.sum]"), "tolerance");
    assertThatThrownBy(() -> Orders.config(folder, "store_key: s3cret"))
        .hasMessageContaining("under 32 characters")
        .hasMessageNotContaining("s3cret");
  }

  private void assertRefused(String more, String why) {
    assertThatThrownBy(() -> Orders.config(folder, "  " + more)).hasMessageContaining(why);
  }

  private static void assertUnjudged(RouteReport report) {
    assertThat(report.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(Orders.check(report.checks(), "effects").detail()).contains("`hash.key`");
  }

  private static String hash(String key, String fields) {
    return "hash: {key: %s, fields: %s}".formatted(key.repeat(32), fields) + STORE_KEY;
  }

  private RouteReport report(Side side, String more) {
    try (ReportHarness harness = new ReportHarness(folder, more)) {
      for (String id : IntStream.range(0, 120).mapToObj(number -> "m-" + number).toList()) {
        harness.route(2, side, id, id);
        harness.report(2, side, id, "success", "'effects':[{'email':'" + id + "@x.test'}]");
      }
      return harness.compare();
    }
  }
}
