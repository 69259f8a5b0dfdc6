package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpServer;
import dev.turnout.comparator.report.Report;
import dev.turnout.config.Config;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.HistoryEntry;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class NightlyReportTest extends ReportHarnessTest {
  private static final int DAY = 24 * 60;

  private void givenReports(String more) {
    LocalTime at = LocalTime.now(ZoneOffset.UTC).minusHours(1).withSecond(0).withNano(0);
    given("\nreports: {at: \"" + at + "\"" + more + "}");
  }

  @Test
  void catchesUpOnMissedNightsSaysWhatChangedAndKeepsOnlyRecentReports() throws IOException {
    givenReports(", keep: 36h");
    harness.traffic(DAY + 120, CANDIDATE, 100, "success");
    harness.traffic(DAY + 120, Side.LEGACY, 100, "success");
    harness.traffic(120, CANDIDATE, 100, "failed");
    harness.save();
    NightlyReport nightly = new NightlyReport(harness.store);
    Path oldest = nightly.writeIfDue(harness.config, harness.ago(2 * DAY)).get(0);
    Path notes = Files.writeString(oldest.resolveSibling("notes.html"), "mine");

    List<Path> written = nightly.writeIfDue(harness.config, harness.now);

    assertThat(written).hasSize(2);
    assertThat(written.get(1)).content().contains("The verdict went from pass to abort.");
    assertThat(oldest).doesNotExist();
    assertThat(notes).exists();
    assertThat(written.get(0))
        .content()
        .contains("href=\"" + written.get(1).getFileName() + "\">Next report")
        .doesNotContain(oldest.getFileName().toString());
    assertThat(Path.of(written.get(0).toString().replaceFirst("html$", "md")))
        .content()
        .contains("[All reports](index.html) · [Next report: ")
        .doesNotContain("Previous report");
    assertThat(oldest.resolveSibling("index.html"))
        .content()
        .contains(written.get(0).getFileName().toString())
        .doesNotContain(oldest.getFileName().toString());
    assertThat(new NightlyReport(harness.store).writeIfDue(harness.config, harness.now)).isEmpty();
  }

  @Test
  void movingTheTimeLeavesNoHourOutAndCountsNoneTwice() {
    given("");
    assertThat(nightly("02:00", "2020-01-10T03:00:00Z"))
        .containsExactly("2020-01-09T02:00:00Z 2020-01-10T02:00:00Z");
    assertThat(nightly("18:00", "2020-01-10T17:00:00Z")).isEmpty();
    assertThat(nightly("18:00", "2020-01-10T18:00:00Z"))
        .containsExactly("2020-01-09T02:00:00Z 2020-01-10T18:00:00Z");
    assertThat(nightly("18:00", "2020-01-10T18:01:00Z")).isEmpty();
    assertThat(nightly("06:00", "2020-01-11T07:00:00Z"))
        .containsExactly("2020-01-10T18:00:00Z 2020-01-11T06:00:00Z");
    assertThat(nightly("09:00", "2020-01-12T10:00:00Z"))
        .containsExactly("2020-01-11T06:00:00Z 2020-01-12T09:00:00Z");
  }

  /** The periods of the reports that get written. */
  private List<String> nightly(String at, String now) {
    Config config = Orders.config(folder, "reports: {at: \"" + at + "\"}");
    ReportFolder reports = new ReportFolder(config.reports().directory());
    return new NightlyReport(harness.store)
        .writeIfDue(config, Instant.parse(now)).stream()
            .map(file -> file.getFileName().toString().replaceAll("report-|\\.html", ""))
            .map(date -> reports.read(LocalDate.parse(date)).orElseThrow())
            .map(past -> past.from().orElseThrow() + " " + past.to().orElseThrow())
            .toList();
  }

  @Test
  void passesOverFilesWithAnImpossibleDateOrEnd() throws IOException {
    givenReports("");
    harness.traffic(120, CANDIDATE, 100, "success");
    harness.save();
    NightlyReport nightly = new NightlyReport(harness.store);
    Path sound = nightly.writeIfDue(harness.config, harness.ago(DAY)).get(0);
    String date = sound.getFileName().toString().replaceAll("report-|\\.html", "");
    Path impossible = Files.writeString(sound.resolveSibling("report-2026-02-31.json"), "{}");
    Files.writeString(sound.resolveSibling("report-2999-01-01.json"), "{\"to\": \"soon\"}");

    assertThat(harness.compare().sinceLastReport().get(0)).contains("the report of " + date);
    assertThat(nightly.writeIfDue(harness.config, harness.now)).hasSize(1);
    assertThat(impossible).exists();
  }

  @Test
  void postsTheSummaryUntilTheWebhookTakesIt() throws IOException {
    List<String> posts = new CopyOnWriteArrayList<>();
    HttpServer hook = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    hook.createContext(
        "/",
        exchange -> {
          posts.add(new ObjectMapper().readTree(exchange.getRequestBody()).get("text").asText());
          exchange.sendResponseHeaders(posts.size() == 1 ? 503 : 200, -1);
          exchange.close();
        });
    hook.start();
    try {
      givenReports(", webhook: \"http://127.0.0.1:" + hook.getAddress().getPort() + "/\"");
      for (int i = 0; i < 20; i++) {
        harness.report(120, Side.LEGACY, "a" + i, "success", "'job_type':'<!channel>'");
        harness.report(120, CANDIDATE, "b" + i, "failed", "'job_type':'<!channel>'");
      }
      harness.save();
      NightlyReport nightly = new NightlyReport(harness.store);
      IntStream.range(0, 3).forEach(minute -> nightly.writeIfDue(harness.config, harness.now));
      assertThat(posts).hasSize(2);
      assertThat(posts.get(1))
          .contains("*orders*: ", "Verdict: abort", "What to do:", "&lt;!channel&gt;")
          .doesNotContain("<");
    } finally {
      hook.stop(0);
    }
  }

  @Test
  void usersTextMakesNoLinkOrMentionAndSendsNoCommand() {
    String text = "@here [x](ftp://a) www.example.com";
    assertThat(Webhook.plain(text)).doesNotContain("@here", "](", "://", "www.");
    assertThat(Webhook.plain(text).replace("\u2060", "")).isEqualTo(text);

    given("");
    harness.report(1, CANDIDATE, "a", "failed", "'job_type':'www.example.com\\u009b'");
    harness.report(1, CANDIDATE, "b", "failed", "'job_type':'  - @team #12'");
    Report report = harness.whole(true);
    assertThat(ReportFormat.MARKDOWN.render(report))
        .contains("www\\.example.com", "| \\- @&#8288;team \\#&#8288;12 |");
    assertThat(ReportFormat.JSON.render(report)).contains("example.com\\u009b");
  }

  @Test
  void backticksInUsersTextOpenNoWayOutOfMarkdown() {
    given("");
    for (String error : List.of("a``<i>` `b", "`x|<i>`", "`<i>")) {
      harness
          .store
          .history()
          .add(
              new HistoryEntry(
                  harness.ago(1),
                  "orders",
                  BigDecimal.ZERO,
                  BigDecimal.ZERO,
                  "replay",
                  error,
                  false));
    }
    Report report = harness.whole(false);
    assertThat(ReportFormat.MARKDOWN.render(report)).contains("\\<i\\>").doesNotContain("<i>");
    assertThat(ReportFormat.HTML.render(report)).doesNotContain("<i>");
  }

  @Test
  void usersTextStaysTextInEveryForm() {
    given("");
    harness.report(1, CANDIDATE, "a", "failed", "'job_type':'<b>Tom & Jerry</b>|[x](y)\\u001b'");
    Report report = harness.whole(true);
    assertThat(ReportFormat.HTML.render(report))
        .contains("&lt;b&gt;Tom &amp; Jerry")
        .doesNotContain("<b>", "<script", "http://", "https://");
    assertThat(ReportFormat.MARKDOWN.render(report))
        .contains("\\<b\\>Tom \\& Jerry\\</b\\>\\|\\[x\\](y)");
    assertThat(ReportFormat.TEXT.render(report)).contains("<b>Tom & Jerry</b>|[x](y)?");
  }
}
