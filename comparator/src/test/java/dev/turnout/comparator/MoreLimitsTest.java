package dev.turnout.comparator;

import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.tables.SideReading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MoreLimitsTest extends ReportHarnessTest {
  private int numbers;

  private void run(Side side, String type, int messages, String outcome, int millis) {
    for (int i = 0; i < messages; i++) {
      String id = "t" + numbers++;
      harness.route(
          10, new RoutedMessage(new Job(type, id, 1, id, null), side, Reason.BUCKET, null, null));
      harness.report(10, side, id, outcome, "'duration_ms':" + millis);
    }
  }

  private void waiting(double fromMinutesAgo, boolean attended) {
    for (double ago = fromMinutesAgo; ago >= 0; ago -= 0.25) {
      harness.read(
          new SideReading(
              CANDIDATE,
              SideReading.Subject.QUEUE,
              harness.ago(ago),
              7L,
              null,
              null,
              null,
              attended));
    }
  }

  @Test
  void letsASlowJobTypeHaveItsOwnPercentile() {
    given("abort: {error_rate: 5%, duration: {p95: 1s}, jobs: {export: {duration: {p50: 1m}}}}");
    run(CANDIDATE, "paid", 100, "success", 900);
    run(CANDIDATE, "export", 10, "success", 50_000);
    assertThat(harness.compare().checks())
        .extracting(Check::name)
        .containsExactly("error_rate", "duration_p95", "duration_p50:export", "missing");
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.PASS);

    run(CANDIDATE, "export", 11, "success", 61_000);
    run(LEGACY, "export", 10, "success", 1);
    assertThat(harness.check("duration_p50:export").detail())
        .isEqualTo(
            "11 of 21 export messages took longer than 60 s on the candidate (52.4%), above 50%. Legacy's rate then was 0%.");
  }

  @Test
  void aJobTypeThatNoMessageHasHadIsNoPass() {
    given(
        "pin: [pinned]\n  abort: {error_rate: 5%, jobs: {refnud: {error_rate: 1%}, pinned: {error_rate: 1%}}}");
    run(CANDIDATE, "refund", 100, "success", 1);

    assertThat(harness.compare().checks())
        .filteredOn(check -> check.status() != Verdict.PASS)
        .extracting(Check::detail)
        .containsExactly(
            "`abort.jobs` has limits for refnud, but no message has had that type. Correct or remove it; the messages have refund.");
  }

  @Test
  void proposesLimitsFromLegacysFiguresUntilOneIsWritten() {
    given("mirror: 100");
    run(LEGACY, "paid", 980, "success", 200);
    run(LEGACY, "paid", 20, "failed", 200);
    assertThat(harness.compare().proposedLimits())
        .containsExactly("error_rate: 6%", "duration: {p95: 600ms}");
    assertThat(ReportFormat.TEXT.render(harness.whole(false))).contains("error_rate: 6%");

    run(LEGACY, "App\\Export", 100, "success", 4000);
    assertThat(harness.compare().proposedLimits())
        .contains(
            "jobs: {paid: {duration: {p95: 600ms}}, 'App\\Export': {duration: {p95: 12000ms}}}");

    harness.close();
    given("abort: {error_rate: 6%}");
    assertThat(harness.compare().proposedLimits()).isEmpty();
  }

  @Test
  void passesNoPercentileWithoutDurations() {
    given("abort: {duration: {p95: 1s}}");
    harness.traffic(10, CANDIDATE, 100, "success");
    assertThat(harness.check("duration_p95").status()).isEqualTo(Verdict.INCONCLUSIVE);
  }

  @Test
  void judgesARouteWhoseOnlyJobTypeHasItsOwnErrorRate() {
    given("abort: {error_rate: 1%, jobs: {flaky: {error_rate: 30%}}}");
    run(CANDIDATE, "flaky", 70, "success", 1);
    run(CANDIDATE, "flaky", 30, "failed", 1);
    assertThat(harness.compare().verdict()).isEqualTo(Verdict.PASS);
    run(CANDIDATE, "flaky", 1, "failed", 1);
    assertThat(harness.compare().summary())
        .isEqualTo("The new consumer is over a limit: error_rate:flaky.");
  }

  @Test
  void abortsOnAQueueThatNothingConsumes() {
    given("abort: {no_consumer: 2m}");
    harness.traffic(4, CANDIDATE, 7, null);
    assertThat(harness.check("no_consumer").status()).isEqualTo(Verdict.INCONCLUSIVE);
    waiting(3, false);
    assertThat(harness.check("no_consumer").detail())
        .isEqualTo(
            "Messages waited in the candidate queue for 3 min with no sign of a consumer, above 2 min.");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void takesAConsumerOrAnOutcomeAsASignOfLife(boolean counted) {
    given("abort: {no_consumer: 2m}");
    harness.traffic(4, CANDIDATE, 7, null);
    waiting(3, counted);
    harness.strays(1.4, CANDIDATE, counted ? 0 : 1, "retry");
    assertThat(harness.check("no_consumer").status()).isEqualTo(Verdict.PASS);
  }
}
