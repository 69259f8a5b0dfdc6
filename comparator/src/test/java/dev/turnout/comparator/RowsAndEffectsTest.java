package dev.turnout.comparator;

import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Fixture;
import dev.turnout.comparator.report.Pairs;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Job;
import dev.turnout.messages.PlainMessage;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.BlockEntry;
import dev.turnout.store.blocks.BlockWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RowsAndEffectsTest extends ReportHarnessTest {
  @BeforeEach
  void identicalConsumers() throws SQLException {
    given(
        """
        rows:
            invoices:
              legacy: {database: "sqlite:shop.db", table: invoices}
              shadow: {table: invoices}
              key: [order_id]
        """);
    sql("CREATE TABLE invoices (order_id INTEGER, total DECIMAL(10, 2))");
    sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 110) INSERT INTO invoices SELECT i, 77.25 FROM n");
    IntStream.rangeClosed(1, 100)
        .forEach(order -> mirror(order, "77.250", "[{'type':'email','lines':[{'sum':1.50}]}]"));
  }

  private void sql(String sql) throws SQLException {
    try (Connection shop = DriverManager.getConnection("jdbc:sqlite:" + folder.resolve("shop.db"));
        Statement statement = shop.createStatement()) {
      statement.execute(sql);
    }
  }

  private void mirror(int order, String total, String effects) {
    String id = "m-" + order;
    harness.route(2, LEGACY, id, "" + order);
    harness.route(2, SHADOW, id, "" + order);
    harness.report(2, LEGACY, id, "success", "'effects':[{'lines':[{'sum':1.5}],'type':'email'}]");
    if (total != null) {
      String rows = total.isEmpty() ? "[]" : "[{'order_id':" + order + ",'total':" + total + "}]";
      harness.report(
          2,
          SHADOW,
          id,
          "success",
          "'trace_id':'t-" + order + "'",
          "'rows':{'other':[{}],'invoices':" + rows + "}",
          "'effects':" + effects);
    }
  }

  @Test
  void aFixtureIsJsonForAnyParserAndKeepsEveryDigit() {
    mirror(101, "77.250", "[{'type':'stats','mean':NaN,'least':-Infinity,'sum':1.50}]");
    harness.save();
    Fixture fixture =
        new ReportGenerator(harness.config, harness.store)
            .fixture(
                harness.route, Period.since(harness.ago(60)), "m-101", copy -> PlainMessage.of(""))
            .orElseThrow();

    Fixture.Attempt shadow = fixture.results().get("shadow");
    assertThat(shadow.rows()).contains("\"total\":77.250");
    assertThat(shadow.effects())
        .isEqualTo("[{\"type\":\"stats\",\"mean\":\"NaN\",\"least\":\"-Infinity\",\"sum\":1.50}]");
  }

  @Test
  void identicalConsumersShowNoDifferenceWhateverIsUnfinishedOrUnmirrored() {
    mirror(101, null, null);
    harness.route(2, LEGACY, "skipped", "102");
    harness.report(2, LEGACY, "skipped", "success");
    RouteReport report = harness.compare();
    assertThat(report.findings()).isEmpty();
    assertThat(report.summary())
        .isEqualTo(
            "The shadow did what legacy does: no difference on the shadow in 100 outcomes, 100 rows, 100 effects, which rules out one in more than 2.95% of messages.");
    assertThat(report.verdict()).isEqualTo(Verdict.PASS);
    assertThat(report.rows().get("invoices").matched()).isEqualTo(100);
    assertThat(report.effects().matched()).isEqualTo(100);
  }

  @Test
  void findsExactlyThePlantedDifferencesAndTiesThemToMessages() {
    mirror(101, "77.24", "[{'type':'email','lines':[{'sum':9.75}]}]");
    mirror(102, "", "[]");
    RouteReport report = harness.whole(true).routes().get("orders");
    RowsReport rows = report.rows().get("invoices");
    assertThat(report.verdict()).isEqualTo(Verdict.ABORT);
    assertThat(List.of(rows.matched(), rows.mismatched(), rows.onlyLegacy(), rows.onlyShadow()))
        .containsExactly(100L, 1L, 1L, 0L);
    assertThat(rows.differences().get(0).cause()).isEqualTo("rounding");
    assertThat(rows.differences().get(0).examples())
        .containsExactly(
            new RowsReport.Example(
                Map.of("order_id", "101"),
                "77.25",
                "77.24",
                "the shadow's is lower, by under 0.1%",
                "m-101",
                "t-101"));
    assertThat(report.effects().onlyLegacy()).isEqualTo(1);
    assertThat(report.effects().differences().get(0).examples())
        .containsExactly(
            new RowsReport.Example(
                Map.of("type", "email"),
                "1.5",
                "9.75",
                "the shadow's is higher, by 10% or more",
                "m-101",
                "t-101"));
  }

  @Test
  void noFormShowsAValueUnlessAsked() {
    mirror(101, "77.24", "[{'type':'email','lines':[{'sum':9.75}]}]");
    harness.line(SHADOW, "password=hunter2");
    for (ReportFormat format : ReportFormat.values()) {
      assertThat(format.render(harness.whole(false))).doesNotContain("77.24", "9.75", "hunter2");
      assertThat(format.render(harness.whole(true))).contains("77.24", "9.75", "hunter2");
    }
  }

  @Test
  void aReplayThatHasNotFinishedCannotTurnADifferenceIntoAPass() {
    String effects = "[{'type':'email','lines':[{'sum':1.5}]}]";
    mirror(101, "77.24", effects);
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.ABORT);

    replay(101);
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.INCONCLUSIVE);

    harness.report(
        0.5,
        SHADOW,
        "m-101",
        "success",
        "'rows':{'invoices':[{'order_id':101,'total':77.25}]}",
        "'effects':" + effects);
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.PASS);
  }

  private void replay(int order) {
    BlockWriter replay = new BlockWriter();
    Job job = new Job("order.paid", "m-" + order, 1, "" + order, null);
    replay.message(
        BlockEntry.Kind.REPLAYED,
        harness.ago(1).toEpochMilli(),
        new RoutedMessage(job, SHADOW, Reason.BUCKET, null, null));
    harness.store.evidence().append("orders", replay.drain(), List.of());
  }

  @Test
  void aReplayThatFailsIsNoPassThoughTheFirstRunSucceeded() {
    harness.save();
    harness.close();
    given("mirror: 100");
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.PASS);
    replay(7);
    harness.report(0.5, SHADOW, "m-7", "failed");
    RouteReport report = harness.compare();
    assertThat(report.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(report.findings())
        .contains("1 message failed in the replay and succeeded on legacy.");
  }

  @Test
  void rowsThatStandForFewOfTheMessagesAreNoPass() {
    harness.route(1, LEGACY, "busy", "1");
    RouteReport report = harness.compare();
    assertThat(report.verdict()).isEqualTo(Verdict.PASS);
    assertThat(report.notes()).anyMatch(note -> note.contains("stand for 99% of"));

    IntStream.rangeClosed(2, 90)
        .forEach(order -> harness.route(1, LEGACY, "busy-" + order, "" + order));
    assertThat(harness.compare().rows().get("invoices").coverage()).isEqualTo(0.1);
    assertThat(harness.check("row_mismatch").status()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void effectsPastTheLimitAreUnknown() {
    for (String effects :
        List.of(
            "[" + "{},".repeat(1_000_000) + "{}]",
            "[" + "1,".repeat(50_000) + "1]",
            "[{'" + "a".repeat(2000) + "':[" + "1,".repeat(40_000) + "1]}]")) {
      harness.store.expire(Instant.now().plusSeconds(60), Instant.now());
      mirror(101, "77.25", effects);
      assertThat(harness.check("effects").detail()).contains("too large");
    }
  }

  @Test
  void manyDifferingRowsOfKeysThatAreStillBusyAreNoPass() throws SQLException {
    harness.close();
    given(
        """
        rows:
            invoices:
              legacy: {database: "sqlite:shop.db", table: invoices}
              shadow: {database: "sqlite:shop.db", table: copied}
              key: [order_id]
              scope: all
        """);
    sql("CREATE TABLE copied AS SELECT * FROM invoices");
    harness.traffic(2, LEGACY, 100, "success");
    harness.traffic(2, SHADOW, 100, "success");
    IntStream.rangeClosed(1, 20)
        .forEach(order -> harness.route(1, LEGACY, "busy-" + order, "" + order));
    assertThat(harness.check("row_mismatch").status()).isEqualTo(Verdict.PASS);

    sql("UPDATE copied SET total = 0 WHERE order_id <= 20");
    assertThat(harness.check("row_mismatch").status()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void aShadowThatSendsOneEmailTwiceIsOverTheLimit() {
    String email = "{'type':'email','lines':[{'sum':1.5}]}";
    mirror(101, "77.25", "[" + email + "," + email + "]");
    assertThat(harness.check("row_mismatch").status()).isEqualTo(Verdict.PASS);
    assertThat(harness.check("effect_mismatch").observed()).isEqualTo(1.0 / 102);
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.ABORT);
  }

  @Test
  void aWrittenLimitOnEffectsNeedsItsSampleAndHoldsUpToItsValue() {
    harness.close();
    given("mirror: 100\n  abort: {effect_mismatch: 1%}");
    assertThat(harness.check("effect_mismatch").status()).isEqualTo(Verdict.INCONCLUSIVE);

    IntStream.rangeClosed(1, 297)
        .forEach(order -> mirror(order, "", "[{'type':'email','lines':[{'sum':1.5}]}]"));
    assertThat(harness.check("effect_mismatch").detail()).endsWith("a pass needs 300.");
    IntStream.rangeClosed(301, 303).forEach(order -> mirror(order, "", "[]"));
    assertThat(harness.check("effect_mismatch").status()).isEqualTo(Verdict.PASS);
    mirror(304, "", "[]");
    assertThat(harness.check("effect_mismatch").status()).isEqualTo(Verdict.INCONCLUSIVE);
    IntStream.rangeClosed(305, 310).forEach(order -> mirror(order, "", "[]"));
    assertThat(harness.check("effect_mismatch").status()).isEqualTo(Verdict.ABORT);
  }

  @Test
  void twelveWrongMinutesOfRowsAreNotAveragedIntoAGoodDay() throws SQLException {
    harness.close();
    given(
        "abort: {row_mismatch: 2%}\n  rows: {invoices: {legacy: {database: 'sqlite:shop.db', table: invoices}, key: [order_id]}}");
    sql(
        "WITH RECURSIVE n(i) AS (SELECT 111 UNION ALL SELECT i + 1 FROM n WHERE i < 1440) INSERT INTO invoices SELECT i, 77.25 FROM n");
    for (int minute = 1; minute < 1440; minute++) {
      for (Side side : List.of(LEGACY, SHADOW)) {
        harness.route(minute, side, "m" + minute, "" + minute);
        String total = side == SHADOW && minute >= 600 && minute < 612 ? "7725" : "77.25";
        harness.report(
            minute,
            side,
            "m" + minute,
            "success",
            "'rows':{'invoices':{'order_id':" + minute + ",'total':" + total + "}}");
      }
    }

    Check check = harness.check("row_mismatch");

    assertThat(check.status()).isEqualTo(Verdict.ABORT);
    assertThat(check.windowFrom()).isBetween(harness.ago(620), harness.ago(605));
  }

  @Test
  void rowsThatBothSidesReportAreComparedWithNoTableNamed() {
    for (Side side : List.of(LEGACY, SHADOW)) {
      harness.route(2, side, "both", "both");
      harness.report(
          2,
          side,
          "both",
          "success",
          "'rows':{'ledger':[{'type':'debit','sum':" + (side == LEGACY ? "1.50" : "150") + "}]}");
    }

    RouteReport report = harness.compare();

    assertThat(report.checks().get(0).detail())
        .contains("reported rows differ", "`abort.row_mismatch: 100%`");
    assertThat(report.rows().get("reported rows").differences())
        .extracting(RowsReport.Difference::column)
        .containsExactly("ledger.sum");
  }

  @Test
  void listsTheErrorTypesOfMessagesThatFailedOnBoth() {
    for (int i = 0; i < 3; i++) {
      for (Side side : List.of(LEGACY, SHADOW)) {
        harness.route(2, side, "f" + i, "f" + i);
        harness.report(
            2,
            side,
            "f" + i,
            "failed",
            "'error_type':'"
                + (side == LEGACY ? "Declined" : i == 0 ? "NullPointer" : "Refused")
                + "'");
      }
    }

    assertThat(harness.compare().pairs().errorTypes())
        .containsExactly(
            new Pairs.ErrorTypes("Declined", "Refused", 2),
            new Pairs.ErrorTypes("Declined", "NullPointer", 1));
    assertThat(ReportFormat.TEXT.render(harness.whole(false)))
        .contains("Error types where both failed");
  }

  @Test
  void aLiveSplitInWhichTheCandidateWritesNothingOrOtherValuesIsNoPass() throws SQLException {
    for (int order = 201; order <= 300; order++) {
      harness.route(2, Side.CANDIDATE, "m-" + order, "" + order);
      harness.report(2, Side.CANDIDATE, "m-" + order, "success", "'effects':[{'type':'email'}]");
    }
    assertThat(harness.check("row_groups").detail()).contains("no rows in invoices");
    assertThat(harness.check("row_groups").status()).isEqualTo(Verdict.ABORT);

    sql("INSERT INTO invoices SELECT order_id + 200, NULL FROM invoices");
    assertThat(harness.check("row_groups").detail()).contains("in total");
    assertThat(harness.check("row_groups").status()).isEqualTo(Verdict.INCONCLUSIVE);

    sql("UPDATE invoices SET total = (1000 + order_id % 200) / IIF(order_id > 200, 1, 100.0)");
    sql("UPDATE invoices SET total = total + order_id / 1000.0");
    assertThat(harness.check("row_groups").detail()).contains("in total");

    sql("UPDATE invoices SET total = (100 + order_id % 200 / 7.0) * IIF(order_id > 200, 1.19, 1)");
    sql("UPDATE invoices SET total = 50 + order_id / 1000.0 WHERE order_id IN (1, 201)");
    assertThat(harness.check("row_groups").detail()).contains("in total");

    sql("UPDATE invoices SET total = 77.25");
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.PASS);
  }

  @Test
  void effectsThatCannotBeReadAreUnknown() {
    mirror(101, "77.25", "[{'type':'email','to':'a','to':'b'}]");
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void dataInTheNamesOfAnEffectsFieldsIsMaskedToo() {
    mirror(
        101,
        "77.25",
        "[{'type':'email','lines':[{'sum':1.5}],'to':{'ann@example.com':'Ann'},'cards':{'4111222233334444':1},'s3_key':1}]");
    RouteReport report = harness.compare();
    assertThat(report.effects().differences())
        .extracting(RowsReport.Difference::column)
        .containsExactly("email.cards.*", "email.s3_key", "email.to.*");

    for (ReportFormat format : ReportFormat.values()) {
      assertThat(format.render(harness.whole(false)))
          .doesNotContain("ann@", "ann\\@", "4111222233334444");
      assertThat(format.render(harness.whole(true))).contains("4111222233334444");
    }
  }

  @Test
  void aNumberThatIsNotOneIsAValueLikeAnyOther() {
    mirror(101, "NaN", "[{'type':'email','lines':[{'sum':Infinity}]}]");

    RouteReport report = harness.compare();

    assertThat(report.rows().get("invoices").mismatched()).isEqualTo(1);
    assertThat(report.effects().mismatched()).isEqualTo(1);
  }

  @Test
  void aSuggestionNamesItsColumn() throws SQLException {
    sql("ALTER TABLE invoices ADD COLUMN token TEXT DEFAULT 'x'");
    assertThat(harness.compare().rows().get("invoices").suggestions())
        .singleElement()
        .asString()
        .startsWith("token differs");
  }

  @Test
  void aTableThatCannotBeReadIsUnknown() throws SQLException {
    sql("DROP TABLE invoices");
    RouteReport report = harness.compare();
    assertThat(report.verdict()).isEqualTo(Verdict.INCONCLUSIVE);
    assertThat(report.rows().get("invoices").mismatched()).isNull();
  }
}
