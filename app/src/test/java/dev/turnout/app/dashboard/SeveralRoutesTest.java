package dev.turnout.app.dashboard;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class SeveralRoutesTest {
  private static final String BROKEN = "bestellungen-ü";

  @Test
  void aRouteThatTakesNoMessagesComesBeforeAFailingShadow() throws IOException {
    try (TestRoute route = new TestRoute(new TableFixture(TestDatabase.Kind.SQLITE.create()));
        Browser browser = new Browser()) {
      Turnout turnout = route.turnout;
      String broken =
          "  %s: {broker: 'sqlite:%s', table: absent, source: a, legacy: b, key: id}\n"
              .formatted(BROKEN, Files.createFile(turnout.folder().resolve("empty.db")));
      turnout
          .configure(route.yaml(0, 100, "abort: {every: 200ms}", differingRows()) + broken)
          .launch();
      List<TestMessage> samples = route.publish(200);
      route.awaitAll();
      route.awaitIn(samples, route.shadow);
      route.report("legacy", "success", samples);
      route.report("shadow", "failed", samples);

      browser.open(turnout.request("/").build().uri());
      browser.awaitText(
          ".routes > .critical:first-child", BROKEN, "Nothing is being routed", "no table absent");
      browser.awaitText(".routes > .warning", "orders", "live traffic is not affected");
      assertThat(browser.text("h2")).isEqualTo("2 of 2 routes need attention");
      browser.inspect("list");

      browser.click(".routes > .critical a");
      browser.awaitText("#standing", BROKEN, "None is routed");
      browser.back();
      browser.click(".routes > .warning a");
      browser.awaitText("#standing .warning", "100% goes to legacy", "failed on the shadow");
      browser.awaitText("#evidence", "totals", "tax");
      assertThat(turnout.get("/?route=orders").body()).doesNotContain("12.35");
      browser.inspect("shadow-abort");
      browser.click("a[href^='report?']");
      browser.awaitText("h1", "Turnout report");

      assertThat(turnout.get("/reports/..%2Fturnout.yaml").statusCode()).isEqualTo(404);
      assertThat(turnout.send(turnout.request("/api/none").header("Accept", "text/html")).body())
          .startsWith("{");
    }
  }

  private static String differingRows() {
    TestDatabase shop = TestDatabase.Kind.SQLITE.create();
    shop.execute("CREATE TABLE a AS SELECT 7 AS order_id, 12.35 AS tax");
    shop.execute("CREATE TABLE b AS SELECT 7 AS order_id, 12.34 AS tax");
    return "rows: {totals: {legacy: {database: '%s', table: a}, shadow: {database: '%s', table: b}, key: [order_id], scope: all}}"
        .formatted(shop.url(), shop.url());
  }
}
