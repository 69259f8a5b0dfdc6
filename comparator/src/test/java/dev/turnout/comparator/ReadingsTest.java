package dev.turnout.comparator;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.store.tables.SideReading;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReadingsTest extends ReportHarnessTest {
  private void deadLetters(double from, double to, long arrivals) {
    harness.read(
        new SideReading(
            CANDIDATE,
            SideReading.Subject.DLQ,
            harness.ago(to),
            arrivals,
            null,
            harness.ago(from),
            null));
  }

  private void depth(double minutesAgo, long ready) {
    harness.read(
        new SideReading(
            CANDIDATE,
            SideReading.Subject.QUEUE,
            harness.ago(minutesAgo),
            ready,
            null,
            null,
            null));
  }

  @ParameterizedTest
  @CsvSource({"50, PASS", "90, ABORT"})
  void deadLettersCountWithinOneWindow(double second, Verdict verdict) {
    given("abort: {error_rate: 5%, dlq_arrivals: 5}");
    harness.traffic(100, CANDIDATE, 200, "success");
    deadLetters(100.1, 100, 5);
    deadLetters(100, second + 0.1, 0);
    deadLetters(second + 0.1, second, 1);
    deadLetters(second, 0, 0);
    assertThat(harness.compare().verdict()).isEqualTo(verdict);
    assertThat(harness.compare().sides().get("candidate").dlqArrivals()).isEqualTo(6);
  }

  @ParameterizedTest
  @CsvSource({"5, PASS", "20, INCONCLUSIVE", "21, ABORT"})
  void deadLettersInALongGapAbortOnlyWhenTheyMustShareAWindow(long arrivals, Verdict verdict) {
    given("abort: {error_rate: 5%, dlq_arrivals: 5}");
    harness.traffic(50, CANDIDATE, 200, "success");
    deadLetters(60, 0, arrivals);
    assertThat(harness.compare().verdict()).isEqualTo(verdict);
  }

  @ParameterizedTest
  @CsvSource({"'abort: {error_rate: 5%, dlq_arrivals: 5}'", "'abort: {error_rate: 5%}'"})
  void aLookAtDeadLettersHoldsBackAPassOnlyUntilTheNextGoodReading(String limits) {
    given(limits);
    harness.traffic(50, CANDIDATE, 200, "success");
    deadLetters(60, 0.02, 0);
    harness.read(
        new SideReading(
            CANDIDATE,
            SideReading.Subject.DLQ,
            harness.ago(0.01),
            1L,
            null,
            harness.ago(0.02),
            DeadLetterCounter.PENDING));
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
    deadLetters(0.01, 0, 0);
    assertThat(harness.compare().verdict()).isEqualTo(PASS);
  }

  @Test
  void aStaleOrFailedCountIsUnknownAndNotZero() {
    given("abort: {error_rate: 5%, dlq_arrivals: 5}");
    harness.traffic(50, CANDIDATE, 200, "success");
    deadLetters(60, 10, 0);
    assertThat(harness.compare().sides().get("candidate").dlqArrivals()).isNull();
    deadLetters(10, 0.01, 0);
    assertThat(harness.compare().verdict()).isEqualTo(PASS);
    harness.read(
        SideReading.failed(CANDIDATE, SideReading.Subject.DLQ, harness.now, "Connection refused."));
    assertThat(harness.compare().verdict()).isEqualTo(INCONCLUSIVE);
    assertThat(harness.compare().sides().get("candidate").dlqArrivals()).isNull();
  }

  @ParameterizedTest
  @CsvSource({"100, PASS", "101, ABORT"})
  void ageIsEstimatedFromDepthAndTheLedger(long depth, Verdict verdict) {
    given("abort: {queue_age: 5m}");
    harness.traffic(6, CANDIDATE, 100, "success");
    harness.traffic(1, CANDIDATE, 100, "success");
    depth(3, 1);
    depth(1.5, 1);
    depth(1.1, 1);
    depth(0.9, 100);
    depth(0, depth);
    assertThat(harness.check("queue_age").status()).isEqualTo(verdict);
  }

  @Test
  void aRetryInAQueueThatWasJustEmptyIsNotOld() {
    given("abort: {queue_age: 5m}");
    harness.traffic(60, CANDIDATE, 100, "success");
    depth(59, 0);
    depth(0.1, 0);
    depth(0, 1);
    assertThat(harness.check("queue_age").observed()).isEqualTo(6);
  }

  @Test
  void aGapInWhichTheAgeCouldHavePassedTheLimitIsInconclusive() {
    given("abort: {queue_age: 5m}");
    depth(60, 0);
    harness.traffic(30, CANDIDATE, 100, "success");
    depth(0, 0);
    assertThat(harness.check("queue_age").status()).isEqualTo(INCONCLUSIVE);
    depth(31, 0);
    depth(29, 0);
    assertThat(harness.check("queue_age").status()).isEqualTo(PASS);
    harness.read(
        new SideReading(
            CANDIDATE,
            SideReading.Subject.QUEUE,
            harness.ago(20),
            1L,
            Duration.ofMinutes(6),
            null,
            null));
    assertThat(harness.check("queue_age").status()).isEqualTo(ABORT);
  }
}
