package dev.turnout.comparator;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class VerdictTest extends ReportHarnessTest {
  private static final String TWO_PERCENT = "abort: {error_rate: 2%}";

  @ParameterizedTest
  @CsvSource({
    "0, 0, INCONCLUSIVE",
    "149, 0, INCONCLUSIVE",
    "150, 0, PASS",
    "147, 3, PASS",
    "146, 4, INCONCLUSIVE",
    "0, 9, INCONCLUSIVE",
    "0, 10, ABORT",
    "490, 10, PASS",
    "489, 10, ABORT"
  })
  void judgesTheErrorRateByItsSample(int succeeded, int failed, Verdict verdict) {
    given(TWO_PERCENT);
    harness.traffic(11, CANDIDATE, succeeded, "success");
    harness.traffic(10, CANDIDATE, failed, "failed");
    assertThat(harness.compare().verdict()).isEqualTo(verdict);
  }

  @Test
  void aGoodDayDoesNotHideABadQuarterOfAnHour() {
    given(TWO_PERCENT);
    harness.traffic(600, CANDIDATE, 2000, "success");
    harness.traffic(307, CANDIDATE, 6, "failed");
    harness.traffic(293, CANDIDATE, 6, "failed");
    harness.traffic(300, LEGACY, 4, "failed");
    harness.traffic(10, CANDIDATE, 2000, "success");
    Check check = harness.check("error_rate");
    assertThat(check.status()).isEqualTo(ABORT);
    assertThat(check.detail()).contains("12 of 12 messages", "Legacy's rate then was 100%");
  }

  @ParameterizedTest
  @CsvSource({"1, PASS", "9, INCONCLUSIVE"})
  void aQuietWindowIsWidenedUntilItHoldsASample(int failed, Verdict verdict) {
    given(TWO_PERCENT);
    harness.traffic(600, CANDIDATE, 200, "success");
    harness.traffic(300, CANDIDATE, failed, "failed");
    harness.traffic(10, CANDIDATE, 200, "success");
    assertThat(harness.compare().verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "abort: {error_rate: 5%}"})
  void noKeyIsLeftOut(String limit) {
    given(limit);
    harness.traffic(10, LEGACY, 1000, "success");
    harness.traffic(10, CANDIDATE, 100, "success");
    for (int i = 0; i < 50; i++) {
      harness.route(10, CANDIDATE, "hot-" + i, "hot");
      harness.report(10, CANDIDATE, "hot-" + i, "failed");
    }

    assertThat(harness.compare().verdict()).isEqualTo(ABORT);
  }

  @ParameterizedTest
  @CsvSource({"2, 10, PASS", "3, 10, INCONCLUSIVE", "3, 1, PASS"})
  void overOnePercentMissingOnLegacyIsInconclusive(int silent, int minutesAgo, Verdict verdict) {
    given(TWO_PERCENT);
    harness.traffic(10, CANDIDATE, 200, "success");
    harness.traffic(10, LEGACY, 198, "success");
    harness.traffic(minutesAgo, LEGACY, silent, null);
    assertThat(harness.compare().verdict()).isEqualTo(verdict);
  }

  @Test
  void aCandidateThatFellSilentDoesNotPassOnItsEarlierWork() {
    given(TWO_PERCENT);
    harness.traffic(600, CANDIDATE, 3000, "success");
    harness.traffic(10, CANDIDATE, 20, null);
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(harness.check("unfinished").detail()).contains("20 of 20");
  }

  @Test
  void aLegacyThatHasReportedNothingIsInconclusive() {
    given(TWO_PERCENT);
    harness.traffic(1, CANDIDATE, 200, "success");
    harness.traffic(1, LEGACY, 200, null);
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
  }

  @Test
  void outcomesWithNoLedgerStandAlone() {
    given(TWO_PERCENT);
    harness.strays(10, CANDIDATE, 200, "success");
    RouteReport report = harness.compare();
    assertThat(report.verdict()).isEqualTo(PASS);
    assertThat(report.sides().get("candidate").coverage()).isNull();
    assertThat(report.notes()).anyMatch(note -> note.contains("coverage is unknown"));
  }

  @Test
  void outcomesOfUnroutedMessagesCannotPassOrDiluteButCanAbort() {
    given(TWO_PERCENT);
    harness.traffic(1, CANDIDATE, 200, null);
    harness.strays(1, CANDIDATE, 1000, "success");
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
    harness.strays(100, CANDIDATE, 10, "failed");
    assertThat(harness.compare().verdict()).isEqualTo(ABORT);
  }

  @Test
  void messagesWithNoIdMustStillAddUp() {
    given(TWO_PERCENT);
    for (int i = 0; i < 400; i++) {
      harness.route(10, CANDIDATE, null, "k" + i);
    }
    IntStream.range(0, 200).forEach(i -> harness.report(10, CANDIDATE, null, "success"));
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
    IntStream.range(0, 200).forEach(i -> harness.report(9, CANDIDATE, null, "success"));
    assertThat(harness.compare().verdict()).isEqualTo(PASS);
  }

  @Test
  void idsThatAreNotUniqueAreInconclusive() {
    given(TWO_PERCENT);
    harness.traffic(10, CANDIDATE, 200, "success");
    IntStream.range(0, 50).forEach(i -> harness.route(10, CANDIDATE, "m-" + i, "another"));
    assertThat(harness.check("missing").detail()).contains("share an id");
  }

  @Test
  void unreadableOutcomesThatCouldHideFailuresAreInconclusive() {
    given(TWO_PERCENT);
    harness.strays(10, CANDIDATE, 200, "success");
    IntStream.range(0, 50).forEach(i -> harness.line(CANDIDATE, "Cache warmed"));
    assertThat(harness.compare().verdict()).isEqualTo(PASS);
    harness.strays(10, CANDIDATE, 20, "error");
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(harness.compare().sides().get("candidate").badLines()).isEqualTo(70);
  }

  @Test
  void badLinesThatWereReadAfterAClosedPeriodMayBeOfIt() {
    given(TWO_PERCENT);
    harness.strays(30, CANDIDATE, 200, "success");
    harness.save();
    Period closed = new Period(harness.ago(60), harness.ago(20));
    assertThat(
            new ReportGenerator(harness.config, harness.store)
                .report(List.of("orders"), closed, false)
                .verdict())
        .isEqualTo(PASS);

    IntStream.range(0, 20).forEach(i -> harness.line(CANDIDATE, "{\"outcome\":\"error\"}"));
    harness.save();

    Report report =
        new ReportGenerator(harness.config, harness.store).report(List.of("orders"), closed, false);
    assertThat(report.verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(report.routes().get("orders").sides().get("candidate").badLines()).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dlq_arrivals: 5", "queue_age: 5m", "row_mismatch: 1%"})
  void aWrittenLimitWithNoSourceIsInconclusive(String limit) {
    given("abort: {" + limit + "}");
    harness.traffic(10, LEGACY, 200, "success");
    harness.traffic(10, CANDIDATE, 200, "success");
    assertThat(harness.check("error_rate").status()).isEqualTo(PASS);
    assertThat(harness.check(limit.split(":")[0]).observed()).isNull();
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
  }
}
