package dev.turnout.app.evidence;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.app.dashboard.Browser;
import dev.turnout.comparator.NightlyReport;
import dev.turnout.config.Config;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.shadowwriter.Ledger;
import dev.turnout.shadowwriter.outcomes.OutcomeIntake;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.SideReading;
import dev.turnout.testkit.Scratch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The nightly reports of a rollout that goes wrong, as a browser shows them. */
class ReportPagesTest {
  private static final String YAML =
      """
      reports: {at: "00:00", zone: Europe/Berlin}
      routes:
        orders:
          broker: sqlite:jobs.db
          table: jobs
          source: orders
          legacy: old
          candidate: new
          shadow: shade
          key: order_id
          share: 50
          plan: {steps: [shadow, 10, 50]}
          abort: {error_rate: 5%, queue_age: 5m}
      """;
  private static final String LONG_TYPE = "App_Jobs_Billing_" + "SendReminderOfInvoice".repeat(7);
  private static final String EMAIL = "{'type':'email','coupon':'AB-123'}";
  private static final Instant START = Instant.parse("2020-01-09T23:00:00Z");

  private final Config config;
  private final Store store;
  private final Ledger ledger;
  private volatile Instant now = START;
  private int orders;

  ReportPagesTest() throws IOException {
    config =
        ConfigFile.load(Files.writeString(Scratch.folder("reports").resolve("turnout.yaml"), YAML));
    InstantSource clock = () -> now;
    store = new Store(config.store(), Duration.ofSeconds(60), clock.withZone(ZoneOffset.UTC));
    ledger = new Ledger(store, 1L << 30);
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void eachOpensWithWhatMattersAndCanBeReadOnAnyScreenAndOnPaper() throws IOException {
    NightlyReport nightly = new NightlyReport(store);
    nightly.writeIfDue(config, now);
    change(0, "step", "share 0, mirror 100: the plan is at step shadow");
    IntStream.range(0, 24).forEach(hour -> hour(Side.SHADOW, 0));
    change(10, "step", "share 0 -> 10: the plan is at step 10");
    IntStream.range(0, 12).forEach(hour -> hour(Side.CANDIDATE, hour == 3 ? 1 : 0));
    change(50, "step", "share 10 -> 50: as in the file");
    IntStream.range(0, 20).forEach(hour -> hour(Side.CANDIDATE, hour == 19 ? 25 : 0));
    change(0, "abort", "rolled back by the guard. 25 of 40 messages failed, above 5%.");
    IntStream.range(0, 16).forEach(hour -> hour(Side.LEGACY, 0));
    List<Path> reports = nightly.writeIfDue(config, now);

    try (Browser browser = new Browser()) {
      browser.open(reports.get(2).toUri());
      assertThat(browser.text(".situation"))
          .contains("Rolled back", "100% goes to legacy", "turnout resume orders")
          .doesNotContain("`");
      browser.inspect("report-rolled-back");

      browser.click("a[href^=report-]");
      assertThat(browser.text(".situation")).contains("All well", "50% goes to the candidate");
      browser.inspect("report-healthy");

      browser.click("a[href^=report-]");
      assertThat(browser.text(".situation"))
          .contains("email sent twice by the shadow and once by legacy", "charge sent once");
      browser.inspect("report-differing");
      for (Browser.Look look : List.of(Browser.Look.PHONE, Browser.Look.WIDE)) {
        browser.look(look);
        browser.run("document.querySelectorAll('details').forEach(one => one.open = true)");
        assertThat(
                browser.run(
                    "return [...document.querySelectorAll('td')].filter(cell => cell.getBoundingClientRect().right > innerWidth).length"))
            .as("cells out of sight, " + look)
            .isEqualTo("0");
      }

      browser.click("a[href='index.html']");
      assertThat(browser.text("tbody tr")).contains("Rolled back", "0%").doesNotContain("50%");
      browser.inspect("report-index");
    }
  }

  private void change(int share, String cause, String text) {
    BigDecimal mirror = BigDecimal.valueOf(now.equals(START) ? 100 : 0);
    store
        .history()
        .add(
            new HistoryEntry(
                now.plusSeconds(1),
                "orders",
                BigDecimal.valueOf(share),
                mirror,
                cause,
                text,
                cause.equals("step")));
  }

  /** Legacy and one other side each get 40 messages, and the other fails some. */
  private void hour(Side other, int failures) {
    Map<Side, StringBuilder> lines = new EnumMap<>(Side.class);
    for (int i = 0; i < 40; i++) {
      Instant at = now.plusSeconds(10 + 85L * i);
      String id = "m-" + orders++;
      run(lines, at, Side.LEGACY, id, i, "success", EMAIL);
      String effects = EMAIL;
      if (other == Side.SHADOW && i < 3) {
        effects = i == 0 ? "{'type':'email','coupon':'AB-xyz'}" : EMAIL + "," + EMAIL;
        effects += orders < 3 ? ",{'type':'charge'}" : "";
      }
      String own = other == Side.SHADOW ? id : id + "b";
      run(lines, at, other, own, i, i < 40 - failures ? "success" : "failed", effects);
    }
    for (Side side : List.of(Side.LEGACY, other)) {
      store
          .readings()
          .add("orders", IntStream.range(0, 60).mapToObj(minute -> reading(side, minute)).toList());
    }
    now = now.plus(Duration.ofHours(1));
    ledger.flush();
    lines.forEach(
        (side, text) ->
            new OutcomeIntake(store)
                .ingest(
                    config.routes().get("orders"),
                    side,
                    new ByteArrayInputStream(text.toString().replace('\'', '"').getBytes(UTF_8))));
  }

  private SideReading reading(Side side, int minute) {
    Duration age = Duration.ofSeconds(orders / 40 % 7 + (side == Side.LEGACY ? 0L : 3L));
    Instant at = now.plusSeconds(60L * minute + 1);
    return new SideReading(side, SideReading.Subject.QUEUE, at, 1L, age, null, null, true);
  }

  private void run(
      Map<Side, StringBuilder> lines,
      Instant at,
      Side side,
      String id,
      int number,
      String outcome,
      String effects) {
    String type = number % 4 == 0 ? LONG_TYPE : "order.paid";
    Job job = new Job(type, id, 1, id, null);
    ledger.record("orders", at, List.of(new RoutedMessage(job, side, Reason.BUCKET, null, null)));
    lines
        .computeIfAbsent(side, added -> new StringBuilder())
        .append(
            "{'message_id':'%s','outcome':'%s','time':%d,'duration_ms':%d,'effects':[%s]}%n"
                .formatted(
                    id,
                    outcome,
                    at.toEpochMilli() + 500,
                    (side == Side.LEGACY ? 80 : 20) + number,
                    effects));
  }
}
