package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.RETRY;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The candidate against legacy, with no limit written. */
class LiveSplitTest extends GuardHarnessTest {
  private static final String EMAIL = "[{\"type\":\"email\"}]";

  /** A minute of traffic, of which that many in a hundred fail on each side. */
  private void minute(int failingOnLegacy, int failingOnCandidate) {
    harness.traffic(LEGACY, 100 - failingOnLegacy, SUCCESS);
    harness.traffic(LEGACY, failingOnLegacy, FAILED);
    harness.traffic(CANDIDATE, 100 - failingOnCandidate, SUCCESS);
    harness.traffic(CANDIDATE, failingOnCandidate, FAILED);
    harness.pass(1);
  }

  private void minutes(int count, int failingOnLegacy, int failingOnCandidate) {
    IntStream.range(0, count).forEach(i -> minute(failingOnLegacy, failingOnCandidate));
  }

  private void succeed(Side side, int messages, float millis, String effects) {
    harness
        .traffic(side, messages, null)
        .forEach(id -> harness.report(side, id, SUCCESS, millis, effects));
  }

  @Test
  void passesDeclinesThatBothSidesHaveAndAbortsOnMore() {
    given(50, "");
    minutes(30, 8, 8);
    expectPass();

    minutes(5, 8, 40);
    assertThat(expect(ABORT, "error_rate").detail()).contains("against 8% on legacy");
  }

  @Test
  void doesNotAverageTwelveWrongMinutesIntoAGoodDay() {
    given(50, "");
    minutes(200, 8, 8);
    minutes(12, 8, 100);
    minutes(400, 8, 8);
    expect(ABORT, "error_rate");
  }

  @Test
  void abortsOnFailuresThatNoWindowWouldShow() {
    given(10, "");
    for (int hour = 0; hour < 12; hour++) {
      harness.traffic(LEGACY, 900, SUCCESS);
      harness.traffic(CANDIDATE, 100, SUCCESS);
      harness.traffic(CANDIDATE, 1, FAILED);
      harness.pass(60);
      assertThat(harness.judge().verdict() != ABORT || hour >= 6).isTrue();
      harness.restart();
    }
    expect(ABORT, "error_rate");
  }

  @Test
  void abortsOnARareJobTypeThatAlwaysFails() {
    given(50, "abort: {error_rate: 20%}");
    minutes(30, 8, 8);
    harness.traffic(LEGACY, "refund", 15, SUCCESS);
    harness.traffic(CANDIDATE, "refund", 2, FAILED);
    expect(INCONCLUSIVE, "error_rate:refund");
    harness.traffic(CANDIDATE, "refund", 13, FAILED);
    expect(ABORT);
    assertThat(harness.check("error_rate:refund").detail())
        .startsWith("15 of 15 refund messages failed");
  }

  @Test
  void holdsACandidateThatFailsFarLessUntilTheFileAcceptsThat() {
    given(50, "");
    minutes(10, 4, 0);
    assertThat(expect(INCONCLUSIVE, "fewer_failures").detail())
        .contains("`abort.outcome_mismatch: 6%`");

    harness.configure("abort: {outcome_mismatch: 6%}");
    expectPass();
    minutes(60, 4, 9);
    expect(ABORT, "error_rate");
  }

  @ParameterizedTest
  @CsvSource({"10, 40, 50", "2, 4, 70"})
  void blamesNoLaggingCandidateForASharedOutage(int lag, int from, int until) {
    given(50, "");
    Deque<List<String>> queued = new ArrayDeque<>();
    for (int minute = 0; minute < 90; minute++) {
      AttemptResult result = minute >= from && minute < until ? FAILED : SUCCESS;
      harness.traffic(LEGACY, 100, result);
      queued.add(harness.traffic(CANDIDATE, 100, null));
      if (queued.size() > lag) {
        queued.remove().forEach(id -> harness.report(CANDIDATE, id, result));
      }
      assertThat(harness.judge().verdict()).as("minute %d", minute).isNotEqualTo(ABORT);
      harness.pass(minute < 89 ? 1 : 0);
    }
    expectPass();
  }

  @Test
  void forgivesABurstOnAKeyThatWorksButNotOneThatGoesOn() {
    given(50, "");
    harness.run(CANDIDATE, "shop", SUCCESS);
    minutes(30, 0, 0);
    IntStream.range(0, 500).forEach(i -> harness.run(CANDIDATE, "shop", FAILED));
    expect(INCONCLUSIVE, "error_rate");
    minutes(20, 0, 0);
    expectPass();

    for (int minute = 0; minute < 12; minute++) {
      IntStream.range(0, 70).forEach(i -> harness.run(CANDIDATE, "shop", FAILED));
      minute(0, 0);
    }
    expect(ABORT, "error_rate");
  }

  @Test
  void expectsOfAKeyWhatItDidOnLegacy() {
    given(10, "");
    IntStream.range(0, 300).forEach(i -> harness.run(LEGACY, "closed", FAILED));
    minutes(5, 0, 0);
    harness.judge();

    harness.step(50);
    harness.judge();
    for (int minute = 0; minute < 20; minute++) {
      IntStream.range(0, 70).forEach(i -> harness.run(CANDIDATE, "closed", FAILED));
      minute(0, 0);
    }
    expectPass();
  }

  @Test
  void judgesShareOneHundredByWhatLegacyDidBefore() {
    given(50, "");
    minutes(30, 8, 8);
    harness.judge();
    harness.restart();
    harness.step(100);
    harness.traffic(CANDIDATE, 920, SUCCESS);
    harness.traffic(CANDIDATE, 80, FAILED);
    expectPass();

    harness.pass(30);
    harness.traffic(CANDIDATE, 100, FAILED);
    assertThat(expect(ABORT, "error_rate").detail()).contains("against 8% on legacy earlier");
  }

  @Test
  void hasNothingToPassOnWhereLegacyWasNeverSeen() {
    given(100, "");
    harness.traffic(CANDIDATE, 200, SUCCESS);
    assertThat(expect(INCONCLUSIVE, "error_rate").detail()).contains("write `abort.error_rate`");
    harness.traffic(CANDIDATE, 20, FAILED);
    expect(ABORT, "error_rate");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "''| no email effect",
        "[{\"type\":\"email\"},{\"type\":\"email\"}]| at least 2 email effects"
      })
  void abortsOnAnotherNumberOfEffects(String effects, String found) {
    given(50, "");
    succeed(LEGACY, 100, 10, EMAIL);
    succeed(CANDIDATE, 100, 10, effects);
    assertThat(expect(ABORT, "effects_per_message").detail())
        .contains(found, "`abort.effect_mismatch: 100%`");
  }

  @Test
  void holdsASlowCandidateUntilADurationIsWritten() {
    given(50, "");
    succeed(LEGACY, 100, 50, "");
    succeed(CANDIDATE, 100, 1000, "");
    assertThat(expect(INCONCLUSIVE, "duration").detail())
        .contains("`abort.duration: {p50: 3000ms}`");

    harness.configure("abort: {duration: {p50: 3000ms}}");
    expectPass();
  }

  @Test
  void abortsOnDeadLettersThatNoFailureExplains() {
    given(50, "");
    minutes(3, 8, 8);
    harness.deadLetters(CANDIDATE, 24);
    expectPass();

    minute(8, 8);
    harness.deadLetters(CANDIDATE, 120);
    expect(ABORT, "dlq_arrivals");
  }

  @Test
  void stopsPassingAtOnceWhenTheNewestDoNotFinishAndAbortsLater() {
    given(50, "");
    minutes(120, 0, 0);
    expectPass();

    harness.traffic(LEGACY, 100, SUCCESS);
    harness.traffic(CANDIDATE, 100, null);
    harness.pass(0.25);
    expect(INCONCLUSIVE, "unfinished");
    harness.pass(30);
    expect(INCONCLUSIVE);
    harness.pass(15);
    expect(ABORT, "unfinished");
  }

  @Test
  void abortsOnRetriesThatNeverEnd() {
    given(50, "");
    harness.traffic(LEGACY, 100, SUCCESS);
    harness.traffic(CANDIDATE, 100, RETRY);
    harness.pass(7);
    expect(ABORT, "unfinished");
  }

  @Test
  void waitsForRetriesAsLongAsLegacyTakes() {
    given(50, "");
    Deque<Map<Side, List<String>>> waiting = new ArrayDeque<>();
    for (int minute = 0; minute < 100; minute++) {
      waiting.add(
          Map.of(
              LEGACY,
              harness.traffic(LEGACY, 10, RETRY),
              CANDIDATE,
              harness.traffic(CANDIDATE, 10, RETRY)));
      if (waiting.size() > 30) {
        waiting
            .remove()
            .forEach((side, ids) -> ids.forEach(id -> harness.report(side, id, SUCCESS)));
      }
      minute(0, 0);
      assertThat(harness.judge().verdict()).as("minute %d", minute).isEqualTo(PASS);
    }
  }

  @Test
  void doesNotPassOnOldSuccessesWhileMessagesFallBack() {
    given(50, "");
    minutes(30, 0, 0);
    harness.route(LEGACY, "paid", "refused", "k", Reason.FALLBACK);
    expect(INCONCLUSIVE, "fallback");

    minutes(2, 0, 0);
    expectPass();
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 300})
  void judgesANewVersionWhoseClockIsBehind(int minutesBehind) {
    given(50, "");
    harness.versions.put(CANDIDATE, "v1");
    minutes(30, 0, 0);
    harness.versions.put(CANDIDATE, "v2");
    harness.traffic(LEGACY, 100, SUCCESS);
    List<String> ids = harness.traffic(CANDIDATE, 100, null);
    Instant now = harness.now;
    harness.now = now.minus(Duration.ofMinutes(minutesBehind));
    ids.forEach(id -> harness.report(CANDIDATE, id, FAILED));
    harness.now = now;

    expect(ABORT, "error_rate");
    assertThat(harness.judge().versions()).containsValue("v2");
  }

  @Test
  void abortsOnEffectsOfMessagesThatFailed() {
    given(50, "");
    for (Side side : List.of(LEGACY, CANDIDATE)) {
      succeed(side, 920, 10, EMAIL);
      harness
          .traffic(side, 80, null)
          .forEach(id -> harness.report(side, id, FAILED, 10, side == LEGACY ? "" : EMAIL));
    }
    assertThat(expect(ABORT, "effects_per_message").detail())
        .startsWith("80 of 80 messages that failed on the candidate had at least 1 email effect");
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 90})
  void anEarlierOutageLoosensNothingAtShareOneHundred(int length) {
    given(50, "");
    minutes(25, 0, 0);
    minutes(length, 100, 100);
    minutes(25, 0, 0);
    harness.judge();
    harness.step(100);
    harness.traffic(CANDIDATE, 700, SUCCESS);
    harness.traffic(CANDIDATE, 300, FAILED);
    expect(ABORT, "error_rate");
  }

  @Test
  void aLongOutageIsNotWhatARareJobTypeUsuallyDoes() {
    given(50, "");
    for (int minute = 0; minute < 90; minute++) {
      boolean down = minute >= 9 && minute < 69;
      harness.traffic(LEGACY, "rare", 2, down ? FAILED : SUCCESS);
      minutes(1, down ? 100 : 0, down ? 100 : 0);
    }
    harness.judge();
    harness.step(100);
    harness.traffic(CANDIDATE, 1000, SUCCESS);
    harness.traffic(CANDIDATE, "rare", 100, SUCCESS);
    expectPass();
  }

  @Test
  void aBatchThatAlwaysFailsOftenMayDoSoAtShareOneHundred() {
    given(50, "");
    for (int hour = 0; hour < 3; hour++) {
      minutes(30, 0, 0);
      for (Side side : List.of(LEGACY, CANDIDATE)) {
        harness.traffic(side, "dunning", 300, FAILED);
        harness.traffic(side, "dunning", 200, SUCCESS);
      }
    }
    harness.judge();
    harness.pass(1);
    harness.step(100);
    harness.traffic(CANDIDATE, 1000, SUCCESS);
    harness.traffic(CANDIDATE, "dunning", 600, FAILED);
    harness.traffic(CANDIDATE, "dunning", 400, SUCCESS);
    expect(PASS);

    harness.pass(10);
    harness.traffic(CANDIDATE, 900, SUCCESS);
    harness.traffic(CANDIDATE, 100, FAILED);
    expect(ABORT, "error_rate:paid");
  }

  @ParameterizedTest
  @CsvSource({"0, 200, true", "1, 200, true", "16, 16, false", "190, 200, false"})
  void aBacklogOnBothSidesHidesNoFailures(int onLegacy, int onCandidate, boolean aborts) {
    given(50, "");
    for (Side side : List.of(LEGACY, CANDIDATE)) {
      int failed = side == LEGACY ? onLegacy : onCandidate;
      harness.traffic(side, failed, FAILED);
      harness.traffic(side, 200 - failed, SUCCESS);
      harness.traffic(side, 2000, null);
    }
    assertThat(harness.judge().verdict() == ABORT).isEqualTo(aborts);
  }

  @Test
  void anOutageThatHangsLegacyIsNoBacklogThoughTheCandidateLags() {
    given(50, "");
    harness.traffic(LEGACY, 300, SUCCESS);
    harness.traffic(CANDIDATE, 100, FAILED);
    harness.traffic(LEGACY, 100, null);
    harness.traffic(CANDIDATE, 300, null);
    harness.pass(0.5);
    assertThat(harness.judge().verdict()).isNotEqualTo(ABORT);
  }

  @Test
  void anOutageThatKillsLegacysWorkersIsStillShared() {
    given(50, "");
    minutes(30, 0, 0);
    for (int minute = 0; minute < 9; minute++) {
      harness.traffic(LEGACY, 70, null);
      harness.traffic(LEGACY, 30, SUCCESS);
      harness.traffic(CANDIDATE, 70, FAILED);
      harness.traffic(CANDIDATE, 30, SUCCESS);
      harness.pass(1);
    }
    minutes(60, 0, 0);
    assertThat(harness.judge().verdict()).isNotEqualTo(ABORT);
  }

  @Test
  void failingEverythingLikeLegacyIsNoPass() {
    given(50, "");
    minutes(20, 100, 100);
    expect(INCONCLUSIVE, "error_rate");
  }

  @Test
  void aLegacyLogThatHasStoppedShieldsNoFailuresForLong() {
    given(50, "");
    minutes(30, 0, 0);
    for (int minute = 0; minute < 70; minute++) {
      harness.traffic(LEGACY, 100, null);
      harness.traffic(CANDIDATE, 60, SUCCESS);
      harness.traffic(CANDIDATE, 40, FAILED);
      harness.pass(1);
    }
    expect(ABORT, "error_rate");
  }

  @Test
  void aCandidateThatTrafficHasPassedByIsNoPass() {
    given(50, "");
    minutes(10, 0, 0);
    harness.pass(120);
    expectPass();
    harness.traffic(LEGACY, 100, SUCCESS);
    expect(INCONCLUSIVE, "recent");
  }

  @Test
  void passesAQuietDayOnItsWholePeriod() {
    given(50, "abort: {error_rate: 2%}");
    for (int hour = 0; hour < 24; hour++) {
      harness.traffic(LEGACY, 10, SUCCESS);
      harness.traffic(CANDIDATE, 10, SUCCESS);
      harness.pass(60);
    }
    expectPass();
  }
}
