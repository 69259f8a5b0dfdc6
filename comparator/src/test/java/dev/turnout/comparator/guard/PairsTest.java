package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.RETRY;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shadow against the same messages on a live side, with no limit written. */
class PairsTest extends GuardHarnessTest {
  private static final String CHARGE = "[{\"type\":\"charge\",\"sum\":5}]";
  private static final String KEYED = "[{\"type\":\"charge\",\"idempotency_key\":\"k\"}]";

  private int numbers;

  private String mirror(Side live) {
    String id = "p" + numbers++;
    harness.route(live, "paid", id, id, Reason.BUCKET);
    harness.route(
        new RoutedMessage(
            new Job("paid", id, 1, id, null),
            SHADOW,
            Reason.BUCKET,
            null,
            null,
            live == CANDIDATE));
    return id;
  }

  private void pairs(int count, Side live, AttemptResult onLive, AttemptResult onShadow) {
    for (int i = 0; i < count; i++) {
      String id = mirror(live);
      harness.report(live, id, onLive);
      harness.report(SHADOW, id, onShadow);
    }
  }

  /** Until it is clear that the difference was not the beginning of an outage. */
  private Check expectAbortAfterAWait() {
    assertThat(expect(INCONCLUSIVE, "outcome_mismatch").detail()).startsWith("On one side only");
    harness.pass(5);
    return expect(ABORT, "outcome_mismatch");
  }

  @ParameterizedTest
  @CsvSource({"SUCCESS, FAILED", "FAILED, SUCCESS"})
  void oneOutcomeThatDiffersIsOverTheLimitUntilTheNamedLineIsWritten(
      AttemptResult onLegacy, AttemptResult onShadow) {
    given(0, "");
    pairs(80, LEGACY, FAILED, FAILED);
    pairs(920, LEGACY, SUCCESS, SUCCESS);
    expectPass();
    assertThat(harness.check("outcome_mismatch").detail())
        .isEqualTo("No difference in 1,000 outcomes, which rules out a rate above 0.299%.");

    pairs(1, LEGACY, onLegacy, onShadow);
    assertThat(expectAbortAfterAWait().detail()).endsWith("write `abort.outcome_mismatch: 0.3%`.");

    harness.configure("abort: {outcome_mismatch: 0.3%}");
    expectPass();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void countsTheEffectsOfEveryAttemptAndOneIdempotencyKeyOnce(boolean keyed) {
    given(0, "abort: {effect_mismatch: 5%}");
    for (int i = 0; i < 100; i++) {
      String id = mirror(LEGACY);
      harness.report(LEGACY, id, SUCCESS, 10, keyed ? KEYED : CHARGE);
      harness.report(SHADOW, id, RETRY, 10, keyed ? KEYED : CHARGE);
      harness.report(SHADOW, id, SUCCESS, 10, keyed ? KEYED : CHARGE);
    }
    expect(keyed ? PASS : ABORT);
    assertThat(harness.report().effects().onlyShadow()).isEqualTo(keyed ? 0 : 100);
  }

  @ParameterizedTest
  @CsvSource({"charge, 5, PASS", "email, 5, ABORT", "charge, 7, ABORT"})
  void theShadowNeedNotRepeatWhatLegacyRetriedButMustDoTheRest(
      String first, String sum, Verdict verdict) {
    given(0, "");
    for (int i = 0; i < 100; i++) {
      String id = mirror(LEGACY);
      harness.report(LEGACY, id, RETRY, 10, CHARGE.replace("charge", first).replace("5", sum));
      harness.report(LEGACY, id, SUCCESS, 10, CHARGE);
      harness.report(SHADOW, id, SUCCESS, 10, CHARGE);
    }
    expect(verdict);
  }

  @Test
  void effectsThatOnlyTheShadowReportsAreNoPassUntilLeftUnjudged() {
    given(0, "");
    for (int i = 0; i < 100; i++) {
      String id = mirror(LEGACY);
      harness.report(LEGACY, id, SUCCESS);
      harness.report(SHADOW, id, SUCCESS, 10, CHARGE);
    }
    expect(INCONCLUSIVE, "effect_mismatch");

    harness.configure("effects: {ignore: [charge]}");
    expectPass();
  }

  @Test
  void comparesEffectsFromWhenLegacyBeginsToReportThem() {
    given(0, "");
    for (int minute = 0; minute < 60; minute++) {
      for (int i = 0; i < 10; i++) {
        String id = mirror(LEGACY);
        harness.report(LEGACY, id, SUCCESS, 10, minute < 30 ? "" : CHARGE);
        harness.report(SHADOW, id, SUCCESS, 10, CHARGE);
      }
      expect(minute < 30 ? INCONCLUSIVE : PASS);
      harness.pass(1);
    }
    expectPass();
  }

  @Test
  void comparesTheFirstEffectsOfAJobThatSeldomRuns() {
    given(0, "");
    pairs(100, LEGACY, SUCCESS, SUCCESS);
    harness.pass(120);
    String id = mirror(LEGACY);
    harness.report(LEGACY, id, SUCCESS, 10, CHARGE);
    harness.report(SHADOW, id, SUCCESS);
    expect(ABORT, "effect_mismatch");
  }

  @Test
  void theFirstRunsOfTheNextReleaseAreNotTheCandidatesFault() {
    given(50, "");
    harness.versions.putAll(Map.of(SHADOW, "v1", CANDIDATE, "v1"));
    harness.traffic(CANDIDATE, 100, SUCCESS);
    pairs(100, LEGACY, SUCCESS, SUCCESS);
    harness.versions.put(SHADOW, "v2");
    for (int run = 1; run <= 5; run++) {
      harness.pass(0.4);
      pairs(1, LEGACY, SUCCESS, run == 1 ? FAILED : SUCCESS);
      Judgement judgement = harness.judge();
      assertThat(judgement.verdict() == ABORT).as("run %d", run).isEqualTo(run == 5);
    }
    assertThat(harness.judge().blamesCandidate()).isFalse();
  }

  @Test
  void judgesANewVersionWhoseOutcomesAllArriveLate() {
    given(50, "");
    harness.versions.put(SHADOW, "v1");
    harness.traffic(CANDIDATE, 100, SUCCESS);
    pairs(100, LEGACY, SUCCESS, SUCCESS);
    harness.pass(10);
    harness.versions.put(SHADOW, "v2");
    pairs(9, LEGACY, SUCCESS, FAILED);
    harness.now = harness.now.plusSeconds(30);
    expectAbortAfterAWait();
  }

  @Test
  void aKeylessMessageThatDiffersCounts() {
    given(0, "");
    pairs(100, LEGACY, SUCCESS, SUCCESS);
    for (Side side : List.of(LEGACY, SHADOW)) {
      harness.route(side, "paid", "keyless", null, Reason.KEY_MISSING);
      harness.report(side, "keyless", side == LEGACY ? SUCCESS : FAILED);
    }
    expectAbortAfterAWait();
  }

  @Test
  void aStragglerOfTheOldVersionWipesOutNothing() {
    given(0, "");
    for (int minute = 0; minute < 40; minute++) {
      harness.versions.put(SHADOW, minute < 5 ? "v1" : "v2");
      pairs(10, LEGACY, SUCCESS, minute == 10 ? FAILED : SUCCESS);
      harness.versions.put(SHADOW, "v1");
      pairs(minute == 20 ? 1 : 0, LEGACY, SUCCESS, SUCCESS);
      assertThat(harness.judge().verdict() == ABORT)
          .as("minute %d", minute)
          .isEqualTo(minute >= 12);
      harness.pass(1);
    }
    expect(ABORT, "outcome_mismatch");
  }

  @Test
  void aRunThatNeverEndsIsNoPass() {
    given(0, "");
    pairs(2500, LEGACY, SUCCESS, SUCCESS);
    pairs(1, LEGACY, SUCCESS, RETRY);
    harness.pass(60);
    assertThat(expect(INCONCLUSIVE, "unfinished").detail())
        .startsWith("1 of 2,501 messages were not finished");
  }

  @Test
  void oneCalmMinuteDoesNotMakeAnOutageOfAJobThatPolls() {
    given(0, "");
    pairs(60, LEGACY, SUCCESS, SUCCESS);
    for (int minute = 0; minute < 30; minute++) {
      harness.pass(1);
      for (int i = 0; i < 10; i++) {
        String id = mirror(LEGACY);
        for (Side side : List.of(LEGACY, SHADOW)) {
          IntStream.range(0, 3).forEach(attempt -> harness.report(side, id, RETRY));
          harness.report(side, id, side == SHADOW && minute == 20 && i == 0 ? FAILED : SUCCESS);
        }
      }
    }
    expect(ABORT, "outcome_mismatch");
  }

  @Test
  void waitsForLegacysStuckLogAsLongAsAReportDoes() {
    given(0, "");
    pairs(100, LEGACY, SUCCESS, SUCCESS);
    String id = mirror(LEGACY);
    harness.report(LEGACY, id, SUCCESS);
    harness.pass(2);
    harness.report(SHADOW, id, FAILED);
    harness.traffic(LEGACY, 100, null);
    harness.pass(25);
    expect(INCONCLUSIVE, "outcome_mismatch");
    harness.pass(20);
    expect(ABORT, "outcome_mismatch");
  }

  @Test
  void failuresThatTheFileAcceptsAreNotWaitedFor() {
    given(0, "abort: {outcome_mismatch: 1%}");
    pairs(1000, LEGACY, SUCCESS, SUCCESS);
    pairs(2, LEGACY, SUCCESS, FAILED);
    expectPass();
  }

  @ParameterizedTest
  @CsvSource({",, true", "v1, v1, true", "v2, v1, false"})
  void aShadowThatDiffersAtShareFiftyBlamesACandidateOfItsVersion(
      String shadow, String candidate, boolean blamed) {
    given(50, "");
    harness.versions.put(SHADOW, shadow);
    harness.versions.put(CANDIDATE, candidate);
    harness.traffic(CANDIDATE, 100, SUCCESS);
    pairs(100, LEGACY, SUCCESS, SUCCESS);
    expectPass();

    pairs(1, LEGACY, SUCCESS, FAILED);
    expectAbortAfterAWait();
    assertThat(harness.judge().blamesCandidate()).isEqualTo(blamed);
  }

  @Test
  void aShadowThatWasStoppedHoldsNoLiveCandidateBack() {
    given(50, "");
    pairs(10, LEGACY, SUCCESS, SUCCESS);
    harness.traffic(CANDIDATE, 200, SUCCESS);
    harness.mirrored(1, RETRY);
    harness.mirrored(200, null);
    harness.pass(120);
    expectPass();
  }

  @Test
  void shadowsTheNextReleaseAtShareOneHundred() {
    given(100, "abort: {error_rate: 5%}");
    harness.versions.putAll(Map.of(CANDIDATE, "v1", SHADOW, "v2"));
    pairs(100, CANDIDATE, SUCCESS, SUCCESS);
    expectPass();

    pairs(1, CANDIDATE, SUCCESS, FAILED);
    expectAbortAfterAWait();
    assertThat(harness.judge().blamesCandidate()).isFalse();

    harness.pass(1);
    harness.versions.put(CANDIDATE, "v2");
    pairs(100, CANDIDATE, SUCCESS, SUCCESS);
    assertThat(harness.judge().blamesCandidate()).isTrue();
  }

  @Test
  void aNewVersionStartsItsEvidenceAgain() {
    given(0, "");
    harness.versions.put(SHADOW, "v1");
    pairs(100, LEGACY, SUCCESS, FAILED);
    expect(ABORT);
    harness.pass(60);
    harness.judge();

    harness.versions.put(SHADOW, "v2");
    pairs(10, LEGACY, SUCCESS, SUCCESS);
    expect(INCONCLUSIVE);
    pairs(50, LEGACY, SUCCESS, SUCCESS);
    expectPass();
    assertThat(harness.judge().versions())
        .isEqualTo(Map.of("shadow", "v2"))
        .isEqualTo(harness.report().versions());
  }

  @Test
  void twoVersionsAtOnceAreNoPassAndOneThatIsTakenBackEnds() {
    given(0, "");
    for (String version : List.of("v1", "v2", "v1")) {
      harness.versions.put(SHADOW, version);
      pairs(100, LEGACY, SUCCESS, SUCCESS);
      harness.pass(1);
    }
    assertThat(expect(INCONCLUSIVE, "version").detail())
        .isEqualTo("Beside v2, the shadow is still running v1.");

    harness.pass(10);
    pairs(10, LEGACY, SUCCESS, SUCCESS);
    expectPass();
    assertThat(harness.judge().versions()).containsValue("v1");
    assertThat(harness.check("outcome_mismatch").detail()).contains("110 outcomes");
  }

  @Test
  void aVersionThatChangesWithEveryMessageHidesNothing() {
    given(0, "");
    for (int i = 0; i < 100; i++) {
      harness.versions.put(SHADOW, "host" + i);
      pairs(1, LEGACY, SUCCESS, i == 3 ? FAILED : SUCCESS);
      harness.pass(0.01);
    }
    expectAbortAfterAWait();
  }
}
