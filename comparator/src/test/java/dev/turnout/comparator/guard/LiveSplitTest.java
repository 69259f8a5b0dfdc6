package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.store.Result.FAILED;
import static dev.turnout.store.Result.RETRY;
import static dev.turnout.store.Result.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.Result;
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
class LiveSplitTest extends RigTest {
  private static final String EMAIL = "[{\"type\":\"email\"}]";

  /** A minute of traffic, of which that many in a hundred fail on each side. */
  private void minute(int failingOnLegacy, int failingOnCandidate) {
    rig.traffic(LEGACY, 100 - failingOnLegacy, SUCCESS);
    rig.traffic(LEGACY, failingOnLegacy, FAILED);
    rig.traffic(CANDIDATE, 100 - failingOnCandidate, SUCCESS);
    rig.traffic(CANDIDATE, failingOnCandidate, FAILED);
    rig.pass(1);
  }

  private void minutes(int count, int failingOnLegacy, int failingOnCandidate) {
    IntStream.range(0, count).forEach(i -> minute(failingOnLegacy, failingOnCandidate));
  }

  private void succeed(Side side, int messages, float millis, String effects) {
    rig.traffic(side, messages, null).forEach(id -> rig.report(side, id, SUCCESS, millis, effects));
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
      rig.traffic(LEGACY, 900, SUCCESS);
      rig.traffic(CANDIDATE, 100, SUCCESS);
      rig.traffic(CANDIDATE, 1, FAILED);
      rig.pass(60);
      assertThat(rig.judge().verdict() != ABORT || hour >= 6).isTrue();
      rig.restart();
    }
    expect(ABORT, "error_rate");
  }

  @Test
  void abortsOnARareJobTypeThatAlwaysFails() {
    given(50, "abort: {error_rate: 20%}");
    minutes(30, 8, 8);
    rig.traffic(LEGACY, "refund", 15, SUCCESS);
    rig.traffic(CANDIDATE, "refund", 2, FAILED);
    expect(INCONCLUSIVE, "error_rate:refund");
    rig.traffic(CANDIDATE, "refund", 13, FAILED);
    expect(ABORT);
    assertThat(rig.check("error_rate:refund").detail())
        .startsWith("15 of 15 refund messages failed");
  }

  @Test
  void holdsACandidateThatFailsFarLessUntilTheFileAcceptsThat() {
    given(50, "");
    minutes(10, 4, 0);
    assertThat(expect(INCONCLUSIVE, "fewer_failures").detail())
        .contains("`abort.outcome_mismatch: 6%`");

    rig.configure("abort: {outcome_mismatch: 6%}");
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
      Result result = minute >= from && minute < until ? FAILED : SUCCESS;
      rig.traffic(LEGACY, 100, result);
      queued.add(rig.traffic(CANDIDATE, 100, null));
      if (queued.size() > lag) {
        queued.remove().forEach(id -> rig.report(CANDIDATE, id, result));
      }
      assertThat(rig.judge().verdict()).as("minute %d", minute).isNotEqualTo(ABORT);
      rig.pass(minute < 89 ? 1 : 0);
    }
    expectPass();
  }

  @Test
  void forgivesABurstOnAKeyThatWorksButNotOneThatGoesOn() {
    given(50, "");
    rig.run(CANDIDATE, "shop", SUCCESS);
    minutes(30, 0, 0);
    IntStream.range(0, 500).forEach(i -> rig.run(CANDIDATE, "shop", FAILED));
    expect(INCONCLUSIVE, "error_rate");
    minutes(20, 0, 0);
    expectPass();

    for (int minute = 0; minute < 12; minute++) {
      IntStream.range(0, 70).forEach(i -> rig.run(CANDIDATE, "shop", FAILED));
      minute(0, 0);
    }
    expect(ABORT, "error_rate");
  }

  @Test
  void expectsOfAKeyWhatItDidOnLegacy() {
    given(10, "");
    IntStream.range(0, 300).forEach(i -> rig.run(LEGACY, "closed", FAILED));
    minutes(5, 0, 0);
    rig.judge();

    rig.step(50);
    rig.judge();
    for (int minute = 0; minute < 20; minute++) {
      IntStream.range(0, 70).forEach(i -> rig.run(CANDIDATE, "closed", FAILED));
      minute(0, 0);
    }
    expectPass();
  }

  @Test
  void judgesShareOneHundredByWhatLegacyDidBefore() {
    given(50, "");
    minutes(30, 8, 8);
    rig.judge();
    rig.restart();
    rig.step(100);
    rig.traffic(CANDIDATE, 920, SUCCESS);
    rig.traffic(CANDIDATE, 80, FAILED);
    expectPass();

    rig.pass(30);
    rig.traffic(CANDIDATE, 100, FAILED);
    assertThat(expect(ABORT, "error_rate").detail()).contains("against 8% on legacy earlier");
  }

  @Test
  void hasNothingToPassOnWhereLegacyWasNeverSeen() {
    given(100, "");
    rig.traffic(CANDIDATE, 200, SUCCESS);
    assertThat(expect(INCONCLUSIVE, "error_rate").detail()).contains("write `abort.error_rate`");
    rig.traffic(CANDIDATE, 20, FAILED);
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

    rig.configure("abort: {duration: {p50: 3000ms}}");
    expectPass();
  }

  @Test
  void abortsOnDeadLettersThatNoFailureExplains() {
    given(50, "");
    minutes(3, 8, 8);
    rig.deadLetters(CANDIDATE, 24);
    expectPass();

    minute(8, 8);
    rig.deadLetters(CANDIDATE, 120);
    expect(ABORT, "dlq_arrivals");
  }

  @Test
  void stopsPassingAtOnceWhenTheNewestDoNotFinishAndAbortsLater() {
    given(50, "");
    minutes(120, 0, 0);
    expectPass();

    rig.traffic(LEGACY, 100, SUCCESS);
    rig.traffic(CANDIDATE, 100, null);
    rig.pass(0.25);
    expect(INCONCLUSIVE, "unfinished");
    rig.pass(30);
    expect(INCONCLUSIVE);
    rig.pass(15);
    expect(ABORT, "unfinished");
  }

  @Test
  void abortsOnRetriesThatNeverEnd() {
    given(50, "");
    rig.traffic(LEGACY, 100, SUCCESS);
    rig.traffic(CANDIDATE, 100, RETRY);
    rig.pass(7);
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
              rig.traffic(LEGACY, 10, RETRY),
              CANDIDATE,
              rig.traffic(CANDIDATE, 10, RETRY)));
      if (waiting.size() > 30) {
        waiting.remove().forEach((side, ids) -> ids.forEach(id -> rig.report(side, id, SUCCESS)));
      }
      minute(0, 0);
      assertThat(rig.judge().verdict()).as("minute %d", minute).isEqualTo(PASS);
    }
  }

  @Test
  void doesNotPassOnOldSuccessesWhileMessagesFallBack() {
    given(50, "");
    minutes(30, 0, 0);
    rig.route(LEGACY, "paid", "refused", "k", Reason.FALLBACK);
    expect(INCONCLUSIVE, "fallback");

    minutes(2, 0, 0);
    expectPass();
  }

  @ParameterizedTest
  @ValueSource(ints = {10, 300})
  void judgesANewVersionWhoseClockIsBehind(int minutesBehind) {
    given(50, "");
    rig.versions.put(CANDIDATE, "v1");
    minutes(30, 0, 0);
    rig.versions.put(CANDIDATE, "v2");
    rig.traffic(LEGACY, 100, SUCCESS);
    List<String> ids = rig.traffic(CANDIDATE, 100, null);
    Instant now = rig.now;
    rig.now = now.minus(Duration.ofMinutes(minutesBehind));
    ids.forEach(id -> rig.report(CANDIDATE, id, FAILED));
    rig.now = now;

    expect(ABORT, "error_rate");
    assertThat(rig.judge().versions()).containsValue("v2");
  }

  @Test
  void abortsOnEffectsOfMessagesThatFailed() {
    given(50, "");
    for (Side side : List.of(LEGACY, CANDIDATE)) {
      succeed(side, 920, 10, EMAIL);
      rig.traffic(side, 80, null)
          .forEach(id -> rig.report(side, id, FAILED, 10, side == LEGACY ? "" : EMAIL));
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
    rig.judge();
    rig.step(100);
    rig.traffic(CANDIDATE, 700, SUCCESS);
    rig.traffic(CANDIDATE, 300, FAILED);
    expect(ABORT, "error_rate");
  }

  @Test
  void aLongOutageIsNotWhatARareJobTypeUsuallyDoes() {
    given(50, "");
    for (int minute = 0; minute < 90; minute++) {
      boolean down = minute >= 9 && minute < 69;
      rig.traffic(LEGACY, "rare", 2, down ? FAILED : SUCCESS);
      minutes(1, down ? 100 : 0, down ? 100 : 0);
    }
    rig.judge();
    rig.step(100);
    rig.traffic(CANDIDATE, 1000, SUCCESS);
    rig.traffic(CANDIDATE, "rare", 100, SUCCESS);
    expectPass();
  }

  @Test
  void aBatchThatAlwaysFailsOftenMayDoSoAtShareOneHundred() {
    given(50, "");
    for (int hour = 0; hour < 3; hour++) {
      minutes(30, 0, 0);
      for (Side side : List.of(LEGACY, CANDIDATE)) {
        rig.traffic(side, "dunning", 300, FAILED);
        rig.traffic(side, "dunning", 200, SUCCESS);
      }
    }
    rig.judge();
    rig.pass(1);
    rig.step(100);
    rig.traffic(CANDIDATE, 1000, SUCCESS);
    rig.traffic(CANDIDATE, "dunning", 600, FAILED);
    rig.traffic(CANDIDATE, "dunning", 400, SUCCESS);
    expect(PASS);

    rig.pass(10);
    rig.traffic(CANDIDATE, 900, SUCCESS);
    rig.traffic(CANDIDATE, 100, FAILED);
    expect(ABORT, "error_rate:paid");
  }

  @ParameterizedTest
  @CsvSource({"0, 200, true", "1, 200, true", "16, 16, false", "190, 200, false"})
  void aBacklogOnBothSidesHidesNoFailures(int onLegacy, int onCandidate, boolean aborts) {
    given(50, "");
    for (Side side : List.of(LEGACY, CANDIDATE)) {
      int failed = side == LEGACY ? onLegacy : onCandidate;
      rig.traffic(side, failed, FAILED);
      rig.traffic(side, 200 - failed, SUCCESS);
      rig.traffic(side, 2000, null);
    }
    assertThat(rig.judge().verdict() == ABORT).isEqualTo(aborts);
  }

  @Test
  void anOutageThatHangsLegacyIsNoBacklogThoughTheCandidateLags() {
    given(50, "");
    rig.traffic(LEGACY, 300, SUCCESS);
    rig.traffic(CANDIDATE, 100, FAILED);
    rig.traffic(LEGACY, 100, null);
    rig.traffic(CANDIDATE, 300, null);
    rig.pass(0.5);
    assertThat(rig.judge().verdict()).isNotEqualTo(ABORT);
  }

  @Test
  void anOutageThatKillsLegacysWorkersIsStillShared() {
    given(50, "");
    minutes(30, 0, 0);
    for (int minute = 0; minute < 9; minute++) {
      rig.traffic(LEGACY, 70, null);
      rig.traffic(LEGACY, 30, SUCCESS);
      rig.traffic(CANDIDATE, 70, FAILED);
      rig.traffic(CANDIDATE, 30, SUCCESS);
      rig.pass(1);
    }
    minutes(60, 0, 0);
    assertThat(rig.judge().verdict()).isNotEqualTo(ABORT);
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
      rig.traffic(LEGACY, 100, null);
      rig.traffic(CANDIDATE, 60, SUCCESS);
      rig.traffic(CANDIDATE, 40, FAILED);
      rig.pass(1);
    }
    expect(ABORT, "error_rate");
  }

  @Test
  void aCandidateThatTrafficHasPassedByIsNoPass() {
    given(50, "");
    minutes(10, 0, 0);
    rig.pass(120);
    expectPass();
    rig.traffic(LEGACY, 100, SUCCESS);
    expect(INCONCLUSIVE, "recent");
  }

  @Test
  void passesAQuietDayOnItsWholePeriod() {
    given(50, "abort: {error_rate: 2%}");
    for (int hour = 0; hour < 24; hour++) {
      rig.traffic(LEGACY, 10, SUCCESS);
      rig.traffic(CANDIDATE, 10, SUCCESS);
      rig.pass(60);
    }
    expectPass();
  }
}
