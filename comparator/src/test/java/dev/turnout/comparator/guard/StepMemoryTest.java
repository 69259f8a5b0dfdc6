package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.INCONCLUSIVE;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.store.tables.EvidenceTable;
import dev.turnout.testkit.Waits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The guard's checkpoint, and what it does with more messages than it can hold. */
class StepMemoryTest extends GuardHarnessTest {
  private void healthy(int onCandidate) {
    harness.traffic(CANDIDATE, onCandidate, SUCCESS);
    harness.traffic(LEGACY, 9 * onCandidate, SUCCESS);
  }

  @Test
  void carriesOnFromItsCheckpointWithoutTheOldEvidence() {
    given(10, "");
    harness.versions.put(CANDIDATE, "v1");
    Judgement before = null;
    for (int i = 0; i < 12; i++) {
      healthy(100);
      harness.traffic(LEGACY, 3, FAILED);
      harness.traffic(CANDIDATE, 1, i % 2 == 0 ? null : FAILED);
      harness.pass(i < 11 ? 7 : 6 * 60);
      before = harness.judge();
    }
    harness.store.expire(harness.now, harness.now);

    harness.restart();
    Judgement after = harness.judge();

    assertThat(after).isEqualTo(before);
    assertThat(after.promotion().observed()).isGreaterThan(1200);
  }

  @Test
  void readsTheStepAgainWhenTheCheckpointIsDamaged() {
    given(10, "");
    healthy(100);
    harness.pass(6 * 60);
    Judgement before = harness.judge();
    byte[] saved = harness.store.checkpoints().get("orders").orElseThrow();
    harness.store.checkpoints().put("orders", Arrays.copyOf(saved, saved.length / 2), 0);

    harness.restart();

    assertThat(harness.judge()).isEqualTo(before);
  }

  @Test
  void aCheckpointHoldsWhatAShadowsDifferencesLeftBehind() {
    given(0, "");
    harness.versions.put(SHADOW, "v1");
    harness.mirrored(100, SUCCESS);
    harness.mirrored(1, FAILED);
    harness.pass(6 * 60);
    harness.judge();
    Judgement before = harness.judge();
    harness.store.expire(harness.now, harness.now);

    harness.restart();

    assertThat(before.verdict()).isEqualTo(ABORT);
    assertThat(harness.judge()).isEqualTo(before);
  }

  @Test
  void findsOneDifferenceAmongManyTimesWhatItCanHold() {
    given(0, "");
    harness.budget(1 << 20);
    for (int second = 0; second < 200; second++) {
      harness.mirrored(100, SUCCESS);
      harness.mirrored(second == 77 ? 1 : 0, FAILED);
      harness.pass(1 / 60.0);
    }

    assertThat(expect(ABORT, "outcome_mismatch").detail())
        .startsWith("1 of 20,001 outcomes differ");
  }

  @Test
  void findsOneDifferenceThatItsSampleLeftOut() {
    given(0, "");
    harness.budget(1 << 20);
    List<String> waiting = new ArrayList<>();
    for (int second = 0; second < 20; second++) {
      waiting.addAll(harness.mirrored(1000, null));
      harness.pass(1 / 60.0);
    }
    harness.judge();
    waiting.forEach(
        id -> harness.report(SHADOW, id, id.equals(waiting.get(77)) ? FAILED : SUCCESS));

    awaitOutcomeCheck("On one side only, 1 message failed");
    harness.pass(5);
    awaitOutcomeCheck("1 of 20,000 outcomes differ");
    expect(ABORT, "outcome_mismatch");
  }

  private void awaitOutcomeCheck(String beginning) {
    Waits.forThat("every pair is compared")
        .untilAsserted(
            () ->
                assertThat(harness.judge().checks())
                    .filteredOn(check -> check.name().equals("outcome_mismatch"))
                    .singleElement()
                    .extracting(Check::detail)
                    .asString()
                    .startsWith(beginning));
  }

  @Test
  void samplesAFloodWithoutLosingSightOfTheCandidate() {
    given(1, "abort: {error_rate: 2%}");
    harness.budget(1 << 20);
    for (int minute = 0; minute < 10; minute++) {
      harness.traffic(LEGACY, 4950, SUCCESS);
      harness.traffic(CANDIDATE, 50, SUCCESS);
      harness.pass(minute == 8 ? 6 * 60 : 1);
      harness.judge();
    }

    expect(PASS);
    assertThat(harness.check("error_rate").detail()).startsWith("0 of 500 messages");
    assertThat(harness.store.checkpoints().get("orders").orElseThrow()).hasSizeLessThan(1 << 20);

    harness.traffic(CANDIDATE, 11, FAILED);
    expect(ABORT);
  }

  @Test
  void missesNoSampledOutcomeThatCameEarlyUnderAnotherId() {
    given(100, "abort: {error_rate: 5%}");
    harness.budget(1 << 20);
    for (int minute = 0; minute < 8; minute++) {
      for (int i = 0; i < 2000; i++) {
        harness.report(CANDIDATE, "given" + minute + "-" + i, SUCCESS);
      }
      harness.judge();
      for (int i = 0; i < 2000; i++) {
        String id = minute + "-" + i;
        harness.route(
            new RoutedMessage(
                new Job("paid", id, 1, id, null), CANDIDATE, Reason.BUCKET, "given" + id, null));
      }
      harness.judge();
      harness.pass(1);
    }

    assertThat(harness.check("missing").detail()).startsWith("0 of ");
    expect(PASS);
  }

  @Test
  void followsEveryMessageAgainSoonAfterABurst() {
    given(100, "abort: {error_rate: 5%}");
    harness.budget(1 << 20);
    harness.traffic(CANDIDATE, 50_000, SUCCESS);
    for (int minute = 0; minute < 25; minute++) {
      expect(PASS);
      harness.pass(1);
    }
    harness.traffic(CANDIDATE, 11, FAILED);
    expect(ABORT);
  }

  @Test
  void widensOldBinsAndLosesNoCount() {
    given(50, "");
    harness.budget(1 << 20);
    for (int look = 0; look < 200; look++) {
      for (String type : List.of("paid", "refund", "ship")) {
        harness.traffic(LEGACY, type, 5, SUCCESS);
        harness.traffic(CANDIDATE, type, 5, SUCCESS);
      }
      harness.pass(5);
      harness.judge();
    }

    assertThat(harness.check("error_rate").detail()).startsWith("0 of 3,000 messages");
    assertThat(harness.store.checkpoints().get("orders").orElseThrow()).hasSizeLessThan(50_000);
  }

  @Test
  void aStepThatBeginsAfterTheClockWasSetBackDoesNotPassOnEarlierEvidence() {
    given(0, "");
    harness.mirrored(200, SUCCESS);
    harness.pass(10);
    assertThat(harness.judge().verdict()).isEqualTo(PASS);

    // Set back so far that the earlier evidence falls inside the new step.
    harness.now = harness.now.minus(Duration.ofMinutes(15));
    harness
        .store
        .evidence()
        .connections()
        .write(sql -> EvidenceTable.markSetBack(sql, harness.now));
    harness.step(0);
    harness.pass(10);

    assertThat(harness.judge().verdict()).isEqualTo(INCONCLUSIVE);
  }
}
