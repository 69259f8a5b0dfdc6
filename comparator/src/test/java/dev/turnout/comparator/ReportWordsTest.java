package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.comparator.render.Chart;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.ReportIndex;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RolloutReport;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.HistoryEntry;
import dev.turnout.store.tables.SideReading;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a reader is told, as opposed to what is counted. */
class ReportWordsTest extends ReportHarnessTest {
  private static final int DAY = 24 * 60;
  private static final String EMAIL = "{'type':'email'}";
  private static final LocalDate DATE = LocalDate.of(2020, 1, 1);

  private int orders;
  private Side live = LEGACY;

  @Test
  void aRollbackFromBeforeThePeriodOpensEveryFormAndTheIndex() throws IOException {
    given("share: 20\n  plan: {steps: [5, 20]}");
    change(3 * DAY, 5, "step", "share 5");
    change(2.5 * DAY, 20, "step", "share 5 -> 20");
    change(2 * DAY, 0, "rollback", "rolled back by command: totals are off");
    change(2 * DAY - 1, 0, "step", "share 20 -> 0");
    Report report = harness.whole(false);

    for (ReportFormat format : ReportFormat.values()) {
      assertThat(format.render(report))
          .containsSubsequence("Rolled back", "totals are off", "100% goes to legacy");
    }
    JsonNode json = ReportJson.MAPPER.readTree(ReportFormat.JSON.render(report));
    assertThat(json.at("/routes/orders/share").asText()).isEqualTo("0");
    assertThat(json.at("/routes/orders/rollout/file_share").asText()).isEqualTo("20");
    assertThat(json.at("/routes/orders/rollout/plan").findValuesAsText("state"))
        .containsExactly("ahead", "rolled_back");
    assertThat(ReportFormat.MARKDOWN.render(report)).contains("`turnout resume orders`");
    reports().write(DATE, report);
    ReportIndex.Line line = reports().lines(1).get(0);
    assertThat(line.share()).isEqualTo("0%");
    assertThat(line.headline()).startsWith("Rolled back");

    RouteReport before = until(2.2 * DAY).routes().get("orders");
    assertThat(before.share()).isEqualByComparingTo("20");
    assertThat(before.rollout().plan())
        .extracting(RolloutReport.Step::state)
        .containsExactly(RolloutReport.State.DONE, RolloutReport.State.CURRENT);
  }

  @Test
  void aRollbackThatWasResumedIsStillTold() {
    given("share: 20\n  plan: {steps: [5, 20]}");
    change(60, 20, "step", "share 20");
    change(50, 0, "abort", "rolled back by the guard");
    change(40, 0, "resume", "resumed");
    change(39, 5, "step", "share 0 -> 5");

    assertThat(ReportFormat.TEXT.render(harness.whole(false)))
        .contains("5% goes to the candidate", "resumed after 1 rollback", "The plan climbs to 20%");
  }

  @Test
  void promisesNoGuardWhereNoRouterHasRun() {
    given("share: 20\n  plan: {steps: [5, 20]}");
    assertThat(ReportFormat.TEXT.render(harness.whole(false)))
        .contains("No router had run", "until `turnout run` starts")
        .doesNotContain("last step", "keeps watching");
  }

  @Test
  void saysThatTheClocksChangedInThePeriod() {
    given("\nreports: {zone: Europe/Berlin}");
    Instant from = Instant.parse("2021-10-30T12:00:00Z");
    Period day = new Period(from, from.plus(Duration.ofDays(1)));
    Report report =
        new ReportGenerator(harness.config, harness.store).report(List.of("orders"), day, false);
    assertThat(ReportFormat.TEXT.render(report))
        .contains("13:00:00 Europe/Berlin, whose clocks went from 03:00 to 02:00 on 2021-10-31.");
  }

  @Test
  void aRareJobTypeThatIsSlowerIsNamed() {
    given("");
    for (int type = 0; type < 9; type++) {
      String name = "'job_type':'job" + type + "'";
      for (int i = 0; i < 20 - type; i++) {
        String took = "'duration_ms':" + (type == 8 ? 900 : 12);
        harness.report(5, LEGACY, "a" + orders++, "success", name, "'duration_ms':40");
        harness.report(5, CANDIDATE, "b" + orders++, "success", name, took);
      }
    }
    assertThat(ReportFormat.TEXT.render(harness.whole(false)))
        .contains("The candidate is slower than legacy at job8");
  }

  @Test
  void aCommonDifferenceInEffectsHidesNoRareOne() {
    given("mirror: 100");
    mirror(5, 100, EMAIL, EMAIL + "," + EMAIL);
    mirror(4, 5, "", "{'type':'charge'}");
    mirror(3, 1, "{'type':'sms'}", "");
    mirror(3, 1, "{'type':'sms'},{'type':'sms'}", "");

    assertThat(harness.compare().findings())
        .containsExactly(
            "email sent twice by the shadow and once by legacy, in 100 messages.",
            "charge sent once by the shadow and never by legacy, in 5 messages.",
            "sms sent less often by the shadow than by legacy (0 against 3 in all), in 2 messages.");
  }

  @Test
  void saysWhichDifferencesAreNewWorseOrGone() throws IOException {
    given("mirror: 100");
    mirror(DAY + 200, 94, EMAIL, EMAIL);
    mirror(DAY + 200, 1, EMAIL, EMAIL + "," + EMAIL);
    mirror(DAY + 200, 5, EMAIL + ",{'type':'sms'}", EMAIL);
    reports().write(DATE, until(DAY + 100));
    mirror(5, 100, EMAIL, EMAIL + "," + EMAIL);
    mirror(5, 1, "", "{'type':'charge'}");

    assertThat(harness.compare().sinceLastReport())
        .containsExactly(
            "This is what changed since the report of 2020-01-01.",
            "More common: messages with email more often on the shadow than on legacy (100 of 101), against before (1 of 100).",
            "New: messages with charge more often on the shadow than on legacy (1 of 101).",
            "Gone: messages with sms less often on the shadow than on legacy.");
  }

  @Test
  void aCommonDifferenceThatSpreadsToEveryMessageIsNews() throws IOException {
    given("mirror: 100");
    mirror(DAY + 200, 40, EMAIL, EMAIL);
    mirror(DAY + 200, 60, EMAIL, EMAIL + "," + EMAIL);
    reports().write(DATE, until(DAY + 100));
    mirror(5, 100, EMAIL, EMAIL + "," + EMAIL);

    assertThat(harness.compare().sinceLastReport())
        .contains(
            "More common: messages with email more often on the shadow than on legacy (100 of 100), against before (60 of 100).");
  }

  @Test
  void aSecondLimitANewVersionAndAResumedRollbackAreNews() throws IOException {
    given("mirror: 100\n  abort: {error_rate: 5%}");
    mirror(DAY + 200, 100, EMAIL, "");
    harness.report(DAY + 200, CANDIDATE, "a", "success", "'version':'v1'");
    reports().write(DATE, until(DAY + 100));
    mirror(5, 100, EMAIL, "");
    for (int i = 0; i < 100; i++) {
      harness.report(60, CANDIDATE, "b" + i, "failed", "'version':'v2'");
    }
    change(50, 0, "abort", "rolled back by the guard");
    change(40, 0, "resume", "resumed");

    assertThat(harness.compare().sinceLastReport())
        .contains(
            "The route was rolled back, and resumed.",
            "The candidate's version went from v1 to v2.")
        .anyMatch(line -> line.startsWith("Newly over its limit: error_rate on the candidate side"))
        .noneMatch(line -> line.contains("verdict") || line.contains("effect_mismatch"));
  }

  @Test
  void theOpeningNamesWhatItHasNoRoomToTell() {
    given("mirror: 100");
    for (int type = 0; type < 9; type++) {
      mirror(5, 3, "", "{'type':'notice" + type + "'}");
    }
    mirror(5, 1, "", "{'type':'charge'}");
    harness.route(60, LEGACY, "lost", "lost");
    Report report = harness.whole(false);

    assertThat(report.situations().get("orders").differences())
        .hasSize(9)
        .startsWith("1 message went missing on the legacy side.")
        .endsWith("Also, under All differences: notice7, notice8, charge.");
    assertThat(ReportFormat.TEXT.render(report))
        .containsSubsequence("\nAll differences", "charge sent once by the shadow");
  }

  @Test
  void atShare100TheShadowIsSaidToDifferFromTheCandidate() {
    given("share: 100\n  mirror: 100");
    live = CANDIDATE;
    mirror(5, 3, "{'type':'email','to':'ab'}", "{'type':'email','to':'abc'},{'type':'charge'}");

    assertThat(harness.compare().findings())
        .containsExactly(
            "charge sent once by the shadow and never by the candidate, in 3 messages.",
            "Effects: email.to differs in 3 of 6 effects: truncation (the candidate is cut short).");
    String text = ReportFormat.TEXT.render(harness.whole(false));
    assertThat(text.substring(text.indexOf("\nEffects\n"), text.indexOf("\nMessages\n")))
        .contains("the candidate has nothing", "Candidate against")
        .doesNotContainIgnoringCase("legacy");
  }

  @Test
  void aDayThatReachesShare100KeepsTheDifferencesFromBothLiveSides() {
    given("share: 100\n  mirror: 100");
    mirror(60, 100, EMAIL, EMAIL + "," + EMAIL);
    live = CANDIDATE;
    mirror(5, 5, "", "{'type':'charge'}");
    RouteReport report = harness.compare();

    assertThat(report.findings())
        .containsExactly(
            "email sent twice by the shadow and once by legacy, in 100 messages.",
            "charge sent once by the shadow and never by the candidate, in 5 messages.");
    assertThat(report.effects().onlyShadow()).isEqualTo(105);
    assertThat(report.liveSide()).isEqualTo(LiveSide.BOTH);
  }

  @Test
  void onlyANewVersionOfTheSideAtFaultLiftsAFreeze() {
    given("share: 20\n  plan: {steps: [5, 20]}");
    change(60, 5, "step", "share 5");
    change(50, 5, "freeze", "the shadow is over a limit, and live traffic is left alone.");
    change(40, 5, "version", "the candidate runs version 2 instead of 1, on fresh evidence");
    change(30, 5, "version", "the shadow runs version 3 instead of 2, on fresh evidence");

    assertThat(until(35).routes().get("orders").rollout().freeze()).isNotNull();
    assertThat(until(25).routes().get("orders").rollout().freeze()).isNull();
  }

  @Test
  void maskedExamplesShowTheShapeAndTheWayToTheRow() {
    given("mirror: 100");
    mirror(
        5,
        1,
        "{'type':'email','code':'ZQ-417','sum':81.25,'vip':true,'at':'2020-03-01T10:00:00Z'}",
        "{'type':'email','code':'ZQ-xwv','sum':81.75,'vip':false,'at':'2020-03-01T09:53:00Z'}");

    assertThat(harness.compare().effects().differences())
        .extracting(found -> found.examples().get(0).shape())
        .containsExactly(
            "the shadow's is earlier, by minutes",
            "from character 4, legacy has 3 digits and the shadow 3 letters",
            "the shadow's is higher, by under 1%",
            null);
    assertThat(ReportFormat.TEXT.render(harness.whole(false)))
        .contains("m-0", "`turnout export orders MESSAGE --since ")
        .doesNotContain("ZQ", "xwv", "81.25", "81.75");
  }

  @Test
  void saysWhichSideIsFaster() {
    given("");
    for (int i = 0; i < 10; i++) {
      harness.report(5, LEGACY, "a" + i, "success", "'job_type':'pay'", "'duration_ms':40");
      harness.report(5, CANDIDATE, "b" + i, "success", "'job_type':'pay'", "'duration_ms':12");
    }
    assertThat(ReportFormat.TEXT.render(harness.whole(false)))
        .contains("The candidate is faster than legacy at pay: 12 ms against 40 ms at the median");
  }

  @Test
  void oneFailureInAQuietMinuteIsNoSpike() {
    given("share: 50\n  abort: {error_rate: 5%}\nreports: {zone: Asia/Kathmandu}");
    change(50, 50, "step", "share 50");
    change(1, 0, "rollback", "rolled back by command");
    for (int minutes : List.of(60, 20)) {
      harness.traffic(minutes, LEGACY, 200, "success");
      harness.traffic(minutes, CANDIDATE, 200, "success");
    }
    harness.traffic(40, CANDIDATE, 1, "failed");
    assertThat(harness.check("error_rate").status()).isEqualTo(Verdict.PASS);

    Chart rate = charts().charts().get(1);
    assertThat(rate.description()).matches(".*legacy 0%, candidate 0\\.\\d+%\\.");
    assertThat(rate.marks()).extracting(Chart.Mark::text).containsExactly("rollback", "to 50%");
    assertThat(rate.ticks())
        .hasSizeGreaterThan(1)
        .allMatch(tick -> tick.text().matches("\\d\\d:(00|15|30|45)|\\d+ \\w+"));
    assertThat(charts().caption()).contains("Asia/Kathmandu");
  }

  @Test
  void aBurstOfFailuresIsNotAveragedAway() {
    given("abort: {error_rate: 5%}");
    harness.traffic(60, CANDIDATE, 150, "success");
    harness.traffic(10, CANDIDATE, 12, "failed");
    assertThat(charts().charts().get(1).description()).endsWith("candidate 100%.");
    assertThat(charts().charts().get(1).note()).contains("The worst window had 100%.");
  }

  @Test
  void aQueueThatNobodyReadsIsAProblemAndItsAgeOneLine() {
    given("");
    for (int minute = 1; minute <= 10; minute++) {
      Duration age = Duration.ofMinutes(minute);
      harness.read(
          new SideReading(
              LEGACY, SideReading.Subject.QUEUE, harness.ago(11 - minute), 9L, age, null, null));
    }
    Chart age = charts().charts().get(1);
    assertThat(age.description()).isEqualTo("Queue age, at its highest: legacy 10 min.");
    assertThat(age.lines().get(0).path()).containsOnlyOnce("M");
    assertThat(until(0).situations().get("orders").problems())
        .singleElement()
        .asString()
        .contains("old", "the oldest had waited 10 min");

    harness.traffic(2, LEGACY, 1, "success");
    assertThat(until(0).situations().get("orders").problems()).isEmpty();
  }

  private Page.Charts charts() {
    return (Page.Charts) ReportLayout.excerpt(until(0), "orders").get(0).parts().get(0);
  }

  private ReportFolder reports() {
    return new ReportFolder(harness.config.reports().directory());
  }

  private Report until(double minutesAgo) {
    harness.save();
    Period day = new Period(harness.ago(minutesAgo + DAY), harness.ago(minutesAgo));
    return new ReportGenerator(harness.config, harness.store).report(List.of("orders"), day, false);
  }

  private void change(double minutesAgo, int share, String cause, String text) {
    harness
        .store
        .history()
        .add(
            new HistoryEntry(
                harness.ago(minutesAgo),
                "orders",
                BigDecimal.valueOf(share),
                BigDecimal.ZERO,
                cause,
                text,
                cause.equals("step")));
  }

  private void mirror(int minutesAgo, int messages, String onLegacy, String onShadow) {
    for (int i = 0; i < messages; i++) {
      String id = "m-" + orders++;
      harness.route(minutesAgo, live, id, id);
      harness.route(minutesAgo, SHADOW, id, id);
      harness.report(minutesAgo, live, id, "success", "'effects':[" + onLegacy + "]");
      harness.report(minutesAgo, SHADOW, id, "success", "'effects':[" + onShadow + "]");
    }
  }
}
