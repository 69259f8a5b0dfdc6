package dev.turnout.app.dashboard;

import static dev.turnout.testkit.TestRoute.between;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.cli.InProcess;
import dev.turnout.testkit.TestMessage;
import dev.turnout.testkit.TestRoute;
import dev.turnout.testkit.Turnout;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.tables.PostgresServer;
import dev.turnout.testkit.tables.TableFixture;
import dev.turnout.testkit.tables.TestDatabase;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.openqa.selenium.Keys;

/** Takes one route through every state, as someone who watches its page would see it. */
final class RouteJourney implements AutoCloseable {
  private static final String MARKUP = "<img src=x onerror=alert(1)>";
  private static final String TAKE_A_PLACE =
      """
      document.head.insertAdjacentHTML("beforeend", "<style id=wide>table { min-width: 3000px }</style>");
      const table = document.querySelector("#records .scroll");
      table.focus();
      table.scrollLeft = 120;
      const text = document.querySelector("#standing .traffic dd").firstChild;
      getSelection().setBaseAndExtent(text, 0, text, 8);
      """;
  private static final String LEAVE_THE_PLACE =
      """
      const table = document.querySelector("#records .scroll");
      const place = [table.scrollLeft, document.activeElement === table, String(getSelection())];
      document.getElementById("wide").remove();
      getSelection().empty();
      table.blur();
      scrollTo(0, 0);
      return place;
      """;
  private static final String LONG_TYPE = "<img src=x>" + "SendTheMonthlyInvoiceReminder".repeat(4);
  private static final String PLAN = "plan: {steps: [30, 50, 100]}";

  private final TableFixture broker = new TableFixture(TestDatabase.Kind.SQLITE.create());
  private final TestRoute route = new TestRoute(broker);
  private final Turnout turnout = route.turnout;
  private final Browser browser = new Browser();
  private final List<Turnout> routers = new ArrayList<>(List.of(turnout));
  private String setting = "sqlite";
  private String store = "";
  private int sent;

  @Override
  public void close() {
    browser.close();
    route.close();
  }

  void onSqlite() throws IOException, SQLException {
    followTheRoute(path -> turnout.request("/" + path).build().uri());

    TestDatabase file =
        new TestDatabase(
            TestDatabase.Kind.SQLITE, turnout.folder().resolve("turnout.db").toString(), null);
    try (Connection locker = file.connect();
        Statement lock = locker.createStatement()) {
      lock.execute("PRAGMA busy_timeout = 90000");
      lock.execute("BEGIN IMMEDIATE");
      storeIsDown();
      assertThat(status())
          .contains("The store is unavailable", "locked", "As last known: 30%")
          .doesNotContain("pass ", "no router is running");

      browser.click("#rollback");
      browser.awaitText("#rollback-dialog", "only the broker will hold the rollback");
      browser.click("#rollback-dialog [name=confirm]");
      browser.awaitText("#rollback-dialog .answer", "Done. Only the broker has the rollback");
      browser.click("#rollback-dialog [name=cancel]");
      browser.awaitText("#standing .traffic", "100% goes to legacy", "the route is rolled back");
      assertThat(browser.count("#rollback")).isZero();
      assertThat(turnout.get("/api/status").body())
          .contains("The store is unavailable", "\"effective_share\" : 0", "\"latched\" : true");
    }

    turnout.router().kill();
    // Nothing prompts the page here, so this also shows that it refreshes by itself.
    Waits.forThat("the page says that it is stale")
        .until(() -> browser.count("#offline[hidden]") == 0);
    browser.inspect("sqlite-offline");
    awaitStatus("The routers have fallen silent");
  }

  void onPostgresWithAReplicaBehindTlsAndAPrefix() throws IOException {
    setting = "postgres";
    try (PostgresServer postgres = new PostgresServer(false);
        Turnout replica = new Turnout();
        PrefixProxy proxy = new PrefixProxy(turnout.request("/").build().uri().getPort())) {
      store = "store: \"" + postgres.newDatabase().url() + "\"\n";
      routers.add(replica);
      followTheRoute(proxy::address);
      Waits.forThat("both routers are listed")
          .untilAsserted(
              () ->
                  assertThat(browser.text("#records"))
                      .containsSubsequence("consuming", "consuming"));

      postgres.stop();
      storeIsDown();
    }
  }

  private void configure(int share, String plan, String maturity) {
    String abort =
        "abort: {error_rate: 5%, outcome_mismatch: 20%, margin: 20%, every: 200ms, maturity: "
            + maturity
            + "}";
    String yaml = route.yaml(share, 20, abort, plan);
    routers.forEach(router -> router.configure(store + yaml));
  }

  private void followTheRoute(Function<String, URI> address) throws IOException {
    configure(30, "", "5m");
    routers.forEach(router -> router.start().awaitSplit(30, 20));
    browser.open(address.apply("no/such/page"));
    assertThat(browser.text("h2")).isEqualTo("No such page");
    browser.assertAccessible();
    assertThat(browser.complaints()).allMatch(complaint -> complaint.contains("404"));
    browser.click("#home");

    shows("empty", "waiting", "No message has arrived yet", "30% goes to the candidate");
    isHealthy();
    climbs();
    differs();
    isRolledBackByHandAndResumed();
    losesLegacy();
    isRolledBackByTheGuard();
    resume("the fix is deployed");
    browser.awaitText("#standing .traffic", "30% goes to the candidate");
    assertThat(browser.complaints()).isEmpty();
  }

  private void isHealthy() throws IOException {
    List<TestMessage> samples = work(500, "success");
    browser.awaitText("#flow .candidate", "30%", between(0, 30, samples).size() + " routed");
    browser.awaitText("#flow .shadow", "20% copied");
    shows("healthy", "ok", "The candidate is within its limits", "raise the share");
  }

  private void climbs() throws IOException {
    browser.run(TAKE_A_PLACE);
    configure(50, PLAN, "5m");
    browser.awaitText("#records", "plan.steps");
    browser.awaitText("#standing .traffic", "the plan is at step 30");
    assertThat(browser.run(LEAVE_THE_PLACE)).isEqualTo("[120, true, 30% goes]");
    shows("climbing", "ok", "Nothing", "The step to share 50 waits for the hold");
    browser.awaitText("#plan .current", "30%");
  }

  private void differs() throws IOException {
    List<TestMessage> samples = deliver(30);
    List<TestMessage> copied = between(80, 100, samples);
    route.report("legacy", "success", between(30, 100, samples));
    route.report("candidate", "success", between(0, 30, samples));
    route.report("shadow", "failed", copied.subList(0, 1));
    route.report("shadow", "success", copied.subList(1, copied.size()));
    shows("differing", "warning", "differs from legacy", "1 message failed on the shadow");
    Waits.forThat("it is charted").until(() -> browser.count("#evidence svg") > 0);
  }

  private void isRolledBackByHandAndResumed() throws IOException {
    browser.click("#rollback");
    browser.type("#rollback-dialog input", "second thoughts");
    browser.click("#rollback-dialog [name=cancel]");
    assertThat(turnout.metric("turnout_latched")).isZero();

    browser.click("#rollback");
    assertThat(browser.run("return document.activeElement.value")).isEmpty();
    browser.type("#rollback-dialog input", MARKUP + Keys.ENTER);
    routers.forEach(router -> router.awaitSplit(0, 20));
    browser.awaitText("#standing", "Rolled back", MARKUP, "100% goes to legacy");
    browser.awaitCount("#standing .warning", 1);
    assertThat(browser.count("#rollback, img")).isZero();
    closeAnyAnswer();
    resume("a false alarm");
  }

  private void losesLegacy() throws IOException {
    // A queue counts as stalled after 30 s, or after the maturity if that is shorter.
    configure(50, PLAN, "1s");
    List<TestMessage> waiting =
        IntStream.range(5000, 5074).mapToObj(TestMessage::numbered).toList();
    broker.publish(route.legacy, waiting);
    browser.awaitText("#flow .legacy", "no consumer");
    shows(
        "legacy-down",
        "critical",
        "Legacy's consumer is down",
        "74 waiting",
        "Start legacy's workers");
    awaitStatus("orders: Serious problem. Legacy's consumer is down");

    browser.click("#rollback");
    browser.awaitText("#rollback-dialog", "all messages would wait there");
    browser.inspect(setting + "-dialog");
    Waits.forThat("legacy has caught up").until(() -> broker.take(route.legacy).isEmpty());
    configure(50, PLAN, "5m");
    browser.awaitCount("#flow .troubled", 0);
  }

  /** Begins with the rollback dialog open. */
  private void isRolledBackByTheGuard() throws IOException {
    browser.type("#rollback-dialog input", "the totals look wrong");
    work(300, "failed");
    browser.awaitText("#rollback-dialog", "rolled back meanwhile");
    browser.click("#rollback-dialog [name=confirm]");
    browser.awaitText("#records", "the totals look wrong");
    closeAnyAnswer();
    shows(
        "rolled-back",
        "critical",
        "Rolled back: the candidate failed",
        "100% goes to legacy",
        "The file allows the candidate 50%",
        LONG_TYPE);
    browser.awaitText("#standing .actions code:last-child", "turnout resume orders");
    assertThat(browser.text("#plan .current")).isEqualTo("rolled back");
    assertThat(browser.count("#plan .done, img")).isZero();
  }

  private void storeIsDown() throws IOException {
    shows(
        "store-down",
        "critical",
        "The store is unavailable",
        "It still flows: 30% goes to the candidate");
    assertThat(browser.text("main")).doesNotContainIgnoringCase("no router is running");
    assertThat(browser.text("#flow")).doesNotContain("a second");
    assertThat(browser.count("#checks .pass")).isZero();
  }

  private void resume(String reason) {
    browser.click("#resume");
    assertThat(browser.text("#resume-dialog")).contains("with 30% for the candidate");
    browser.type("#resume-dialog input", reason + Keys.ENTER);
    routers.forEach(router -> router.awaitSplit(30, 20));
    browser.awaitText("#records", reason);
    Waits.forThat("it has closed").until(() -> browser.count("dialog[open]") == 0);
  }

  /** A rollback's answer stays open if it has a warning, such as that legacy is idle. */
  private void closeAnyAnswer() {
    Waits.forThat("it has answered").until(() -> browser.count("button:disabled") == 0);
    if (browser.count("dialog[open]") > 0) {
      assertThat(browser.text("dialog[open] .answer")).startsWith("Done.");
      browser.click("dialog[open] [name=cancel]");
    }
  }

  /** Sends messages through the router, and takes them off the sides' queues. */
  private List<TestMessage> deliver(int count) {
    List<TestMessage> samples =
        IntStream.range(sent, sent + count).mapToObj(TestMessage::numbered).toList();
    sent += count;
    broker.insert(
        route.source,
        samples.stream().map(sample -> sample.body().replace("order.paid", LONG_TYPE)).toList());
    AtomicInteger left = new AtomicInteger(count + between(80, 100, samples).size());
    Waits.forThat("all have arrived")
        .until(
            () -> {
              Stream.of(route.legacy, route.candidate, route.shadow)
                  .forEach(queue -> left.addAndGet(-broker.take(queue).size()));
              return left.get() <= 0;
            });
    return samples;
  }

  private List<TestMessage> work(int count, String candidatesOutcome) {
    List<TestMessage> samples = deliver(count);
    route.report("legacy", "success", between(30, 100, samples));
    route.report("shadow", "success", between(80, 100, samples));
    route.report("candidate", candidatesOutcome, between(0, 30, samples));
    return samples;
  }

  private void shows(String state, String severity, String... words) throws IOException {
    browser.awaitText("#standing ." + severity, words);
    assertThat(browser.text("#standing")).doesNotContain("`");
    browser.inspect(setting + "-" + state);
  }

  private void awaitStatus(String words) {
    Waits.forThat("status says so").untilAsserted(() -> assertThat(status()).contains(words));
  }

  private String status() {
    return InProcess.turnout(turnout.folder(), "status").out();
  }
}
