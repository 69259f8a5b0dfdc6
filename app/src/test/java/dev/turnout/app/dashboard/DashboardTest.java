package dev.turnout.app.dashboard;

import static dev.turnout.testkit.TestRoute.between;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DashboardTest {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String[] SETTINGS = {
    "abort: {error_rate: 5%, row_mismatch: 60%, every: 500ms}",
    "plan: {steps: [30, 50, 100]}",
    "rows: {totals: {legacy: {database: 'sqlite:shop.db', table: a}, shadow: {database: 'sqlite:shop.db', table: b}, key: [order_id], scope: all}}"
  };

  private final TableFixture broker = new TableFixture(TestDatabase.Kind.SQLITE.create());
  private final TestRoute route = new TestRoute(broker);
  private final Turnout turnout = route.turnout;
  private final TestDatabase shop =
      new TestDatabase(
          TestDatabase.Kind.SQLITE, turnout.folder().resolve("shop.db").toString(), null);
  private final Browser browser = new Browser();

  @AfterEach
  void stop() {
    browser.close();
    route.close();
  }

  @Test
  void followsARouteFromEmptyToRolledBack() throws IOException {
    shop.execute("CREATE TABLE totals (order_id INTEGER, a DECIMAL(10,2), b DECIMAL(10,2))");
    for (String view : List.of("a", "b")) {
      shop.execute(
          "CREATE VIEW %s AS SELECT order_id, %s AS tax FROM totals".formatted(view, view));
    }
    route.configure(50, 20, SETTINGS).start();
    browser.open(turnout.request("/").build().uri());
    browser.awaitText("#standing", "INCONCLUSIVE", "Share 30%", "No message has come");
    browser.awaitText("#records", "share 30, mirror 20", "consuming");
    assertThat(browser.text("#plan .current")).isEqualTo("30%");

    shop.execute(
        "WITH RECURSIVE n(i) AS (SELECT 1000 UNION ALL SELECT i + 1 FROM n WHERE i < 1499) INSERT INTO totals SELECT i, 12.35, IIF(i = 1000, 12.34, 12.35) FROM n");
    List<TestMessage> samples = route.publish(500);
    route.awaitAll();
    route.report("legacy", "success", between(30, 100, samples));
    route.report("shadow", "success", between(80, 100, samples));
    route.report("candidate", "success", between(0, 30, samples));
    browser.awaitText(
        ".branch.candidate", between(0, 30, samples).size() + " routed", "0 dead letters");
    browser.awaitText("#standing", "PASS");
    browser.awaitText("#checks", "error_rate", "1 of 500 rows");
    browser.awaitText("#evidence", "Over time", "Rows: totals", "tax");
    // The page may still show a report that was made before the candidate's outcomes came.
    Waits.forThat("the candidate is charted")
        .until(() -> browser.count("#evidence path.candidate") > 0);
    assertThat(browser.count("details")).isPositive();
    assertThat(turnout.get("/").body()).doesNotContain("12.35");

    browser.click("#roll-back");
    browser.click("#cancel");
    assertThat(turnout.metric("turnout_latched")).isZero();
    browser.click("#roll-back");
    browser.type("#reason", MARKUP);
    browser.click("#confirm");
    turnout.awaitSplit(0, 20);
    browser.awaitText("#standing", "ROLLED BACK", MARKUP);
    assertThat(browser.count("#roll-back, img, dialog[open]")).isZero();

    turnout.command("resume", "orders").assertExit(0);
    turnout.awaitSplit(30, 20);
    List<TestMessage> failing = route.publish(300);
    route.awaitIn(between(30, 100, failing), route.legacy);
    route.report("legacy", "success", between(30, 100, failing));
    route.report("candidate", "failed", between(0, 30, samples));
    byte[] letter =
        new FailureMarks("CardDeclined: 4111 1111", 3, Instant.now())
            .markBody(samples.get(0).body().getBytes(UTF_8));
    broker.insert(route.candidateDlq, List.of(new String(letter, UTF_8)));
    browser.awaitText(
        "#standing",
        "rolled back by the guard",
        between(0, 30, failing).size() + " moved to legacy");
    browser.awaitText(".branch.candidate", "1 dead letter");

    browser.click("a[href^=letters]");
    assertThat(browser.text("main")).contains("m-0", "CardDeclined").doesNotContain("4111");
    browser.back();
    browser.click("#records a[href^=reports]");
    assertThat(browser.text("h1")).startsWith("Turnout report");
    assertThat(turnout.get("/reports/..%2Fturnout.yaml").statusCode()).isEqualTo(404);
    browser.back();
    assertThat(browser.complaints()).isEmpty();

    turnout.router().stop();
    Waits.forThat("the page says that it is stale")
        .until(() -> browser.count("#offline[hidden]") == 0);
  }
}
