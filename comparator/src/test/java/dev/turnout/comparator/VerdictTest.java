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

class VerdictTest extends SceneTest {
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
    scene.traffic(11, CANDIDATE, succeeded, "success");
    scene.traffic(10, CANDIDATE, failed, "failed");
    assertThat(scene.compare().verdict()).isEqualTo(verdict);
  }

  @Test
  void aGoodDayDoesNotHideABadQuarterOfAnHour() {
    given(TWO_PERCENT);
    scene.traffic(600, CANDIDATE, 2000, "success");
    scene.traffic(307, CANDIDATE, 6, "failed");
    scene.traffic(293, CANDIDATE, 6, "failed");
    scene.traffic(300, LEGACY, 4, "failed");
    scene.traffic(10, CANDIDATE, 2000, "success");
    Check check = scene.check("error_rate");
    assertThat(check.status()).isEqualTo(ABORT);
    assertThat(check.detail()).contains("12 of 12 messages", "Legacy's rate then was 100%");
  }

  @ParameterizedTest
  @CsvSource({"1, PASS", "9, INCONCLUSIVE"})
  void aQuietWindowIsWidenedUntilItHoldsASample(int failed, Verdict verdict) {
    given(TWO_PERCENT);
    scene.traffic(600, CANDIDATE, 200, "success");
    scene.traffic(300, CANDIDATE, failed, "failed");
    scene.traffic(10, CANDIDATE, 200, "success");
    assertThat(scene.compare().verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "abort: {error_rate: 5%}"})
  void noKeyIsLeftOut(String limit) {
    given(limit);
    scene.traffic(10, LEGACY, 1000, "success");
    scene.traffic(10, CANDIDATE, 100, "success");
    for (int i = 0; i < 50; i++) {
      scene.route(10, CANDIDATE, "hot-" + i, "hot");
      scene.report(10, CANDIDATE, "hot-" + i, "failed");
    }

    assertThat(scene.compare().verdict()).isEqualTo(ABORT);
  }

  @ParameterizedTest
  @CsvSource({"2, 10, PASS", "3, 10, INCONCLUSIVE", "3, 1, PASS"})
  void overOnePercentMissingOnLegacyIsInconclusive(int silent, int minutesAgo, Verdict verdict) {
    given(TWO_PERCENT);
    scene.traffic(10, CANDIDATE, 200, "success");
    scene.traffic(10, LEGACY, 198, "success");
    scene.traffic(minutesAgo, LEGACY, silent, null);
    assertThat(scene.compare().verdict()).isEqualTo(verdict);
  }

  @Test
  void aCandidateThatFellSilentDoesNotPassOnItsEarlierWork() {
    given(TWO_PERCENT);
    scene.traffic(600, CANDIDATE, 3000, "success");
    scene.traffic(10, CANDIDATE, 20, null);
    assertThat(scene.compare().verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(scene.check("unfinished").detail()).contains("20 of 20");
  }

  @Test
  void aLegacyThatHasReportedNothingIsInconclusive() {
    given(TWO_PERCENT);
    scene.traffic(1, CANDIDATE, 200, "success");
    scene.traffic(1, LEGACY, 200, null);
    assertThat(scene.compare().verdict()).isEqualTo(INCONCLUSIVE);
  }

  @Test
  void outcomesWithNoLedgerStandAlone() {
    given(TWO_PERCENT);
    scene.strays(10, CANDIDATE, 200, "success");
    RouteReport report = scene.compare();
    assertThat(report.verdict()).isEqualTo(PASS);
    assertThat(report.sides().get("candidate").coverage()).isNull();
    assertThat(report.notes()).anyMatch(note -> note.contains("coverage is unknown"));
  }

  @Test
  void outcomesOfUnroutedMessagesCannotPassOrDiluteButCanAbort() {
    given(TWO_PERCENT);
    scene.traffic(1, CANDIDATE, 200, null);
    scene.strays(1, CANDIDATE, 1000, "success");
    assertThat(scene.compare().verdict()).isEqualTo(INCONCLUSIVE);
    scene.strays(100, CANDIDATE, 10, "failed");
    assertThat(scene.compare().verdict()).isEqualTo(ABORT);
  }

  @Test
  void messagesWithNoIdMustStillAddUp() {
    given(TWO_PERCENT);
    for (int i = 0; i < 400; i++) {
      scene.route(10, CANDIDATE, null, "k" + i);
    }
    IntStream.range(0, 200).forEach(i -> scene.report(10, CANDIDATE, null, "success"));
    assertThat(scene.compare().verdict()).isEqualTo(INCONCLUSIVE);
    IntStream.range(0, 200).forEach(i -> scene.report(9, CANDIDATE, null, "success"));
    assertThat(scene.compare().verdict()).isEqualTo(PASS);
  }

  @Test
  void idsThatAreNotUniqueAreInconclusive() {
    given(TWO_PERCENT);
    scene.traffic(10, CANDIDATE, 200, "success");
    IntStream.range(0, 50).forEach(i -> scene.route(10, CANDIDATE, "m-" + i, "another"));
    assertThat(scene.check("missing").detail()).contains("share an id");
  }

  @Test
  void unreadableOutcomesThatCouldHideFailuresAreInconclusive() {
    given(TWO_PERCENT);
    scene.strays(10, CANDIDATE, 200, "success");
    IntStream.range(0, 50).forEach(i -> scene.line(CANDIDATE, "Cache warmed"));
    assertThat(scene.compare().verdict()).isEqualTo(PASS);
    scene.strays(10, CANDIDATE, 20, "error");
    assertThat(scene.compare().verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(scene.compare().sides().get("candidate").badLines()).isEqualTo(70);
  }

  @Test
  void badLinesThatWereReadAfterAClosedPeriodMayBeOfIt() {
    given(TWO_PERCENT);
    scene.strays(30, CANDIDATE, 200, "success");
    scene.save();
    Period closed = new Period(scene.ago(60), scene.ago(20));
    assertThat(
            new Comparison(scene.config, scene.store)
                .report(List.of("orders"), closed, false)
                .verdict())
        .isEqualTo(PASS);

    IntStream.range(0, 20).forEach(i -> scene.line(CANDIDATE, "{\"outcome\":\"error\"}"));
    scene.save();

    Report report =
        new Comparison(scene.config, scene.store).report(List.of("orders"), closed, false);
    assertThat(report.verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(report.routes().get("orders").sides().get("candidate").badLines()).isEqualTo(20);
  }

  @ParameterizedTest
  @ValueSource(strings = {"dlq_arrivals: 5", "queue_age: 5m", "row_mismatch: 1%"})
  void aWrittenLimitWithNoSourceIsInconclusive(String limit) {
    given("abort: {" + limit + "}");
    scene.traffic(10, LEGACY, 200, "success");
    scene.traffic(10, CANDIDATE, 200, "success");
    assertThat(scene.check("error_rate").status()).isEqualTo(PASS);
    assertThat(scene.check(limit.split(":")[0]).observed()).isNull();
    assertThat(scene.compare().verdict()).isEqualTo(INCONCLUSIVE);
  }
}
