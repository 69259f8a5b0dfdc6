package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.ABORT;
import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.Result.FAILED;
import static dev.turnout.store.Result.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.comparator.report.Check;
import dev.turnout.messages.Job;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Routed;
import dev.turnout.testkit.Waits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The guard's checkpoint, and what it does with more messages than it can hold. */
class MemoryTest extends RigTest {
  private void healthy(int onCandidate) {
    rig.traffic(CANDIDATE, onCandidate, SUCCESS);
    rig.traffic(LEGACY, 9 * onCandidate, SUCCESS);
  }

  @Test
  void carriesOnFromItsCheckpointWithoutTheOldEvidence() {
    given(10, "");
    rig.versions.put(CANDIDATE, "v1");
    Judgement before = null;
    for (int i = 0; i < 12; i++) {
      healthy(100);
      rig.traffic(LEGACY, 3, FAILED);
      rig.traffic(CANDIDATE, 1, i % 2 == 0 ? null : FAILED);
      rig.pass(i < 11 ? 7 : 6 * 60);
      before = rig.judge();
    }
    rig.store.expire(rig.now, rig.now);

    rig.restart();
    Judgement after = rig.judge();

    assertThat(after).isEqualTo(before);
    assertThat(after.promotion().observed()).isGreaterThan(1200);
  }

  @Test
  void readsTheStepAgainWhenTheCheckpointIsDamaged() {
    given(10, "");
    healthy(100);
    rig.pass(6 * 60);
    Judgement before = rig.judge();
    byte[] saved = rig.store.checkpoints().get("orders").orElseThrow();
    rig.store.checkpoints().put("orders", Arrays.copyOf(saved, saved.length / 2));

    rig.restart();

    assertThat(rig.judge()).isEqualTo(before);
  }

  @Test
  void findsOneDifferenceAmongManyTimesWhatItCanHold() {
    given(0, "");
    rig.budget(1 << 20);
    for (int second = 0; second < 200; second++) {
      rig.mirrored(100, SUCCESS);
      rig.mirrored(second == 77 ? 1 : 0, FAILED);
      rig.pass(1 / 60.0);
    }

    assertThat(expect(ABORT, "outcome_mismatch").detail())
        .startsWith("1 of 20,001 outcomes differ");
  }

  @Test
  void findsOneDifferenceThatItsSampleLeftOut() {
    given(0, "");
    rig.budget(1 << 20);
    List<String> waiting = new ArrayList<>();
    for (int second = 0; second < 20; second++) {
      waiting.addAll(rig.mirrored(1000, null));
      rig.pass(1 / 60.0);
    }
    rig.judge();
    waiting.forEach(id -> rig.report(SHADOW, id, id.equals(waiting.get(77)) ? FAILED : SUCCESS));

    awaitOutcomeCheck("On one side only, 1 message failed");
    rig.pass(5);
    awaitOutcomeCheck("1 of 20,000 outcomes differ");
    expect(ABORT, "outcome_mismatch");
  }

  private void awaitOutcomeCheck(String beginning) {
    Waits.forThat("every pair is compared")
        .untilAsserted(
            () ->
                assertThat(rig.judge().checks())
                    .filteredOn(check -> check.name().equals("outcome_mismatch"))
                    .singleElement()
                    .extracting(Check::detail)
                    .asString()
                    .startsWith(beginning));
  }

  @Test
  void samplesAFloodWithoutLosingSightOfTheCandidate() {
    given(1, "abort: {error_rate: 2%}");
    rig.budget(1 << 20);
    for (int minute = 0; minute < 10; minute++) {
      rig.traffic(LEGACY, 4950, SUCCESS);
      rig.traffic(CANDIDATE, 50, SUCCESS);
      rig.pass(minute == 8 ? 6 * 60 : 1);
      rig.judge();
    }

    expect(PASS);
    assertThat(rig.check("error_rate").detail()).startsWith("0 of 500 messages");
    assertThat(rig.store.checkpoints().get("orders").orElseThrow()).hasSizeLessThan(1 << 20);

    rig.traffic(CANDIDATE, 11, FAILED);
    expect(ABORT);
  }

  @Test
  void missesNoSampledOutcomeThatCameEarlyUnderAnotherId() {
    given(100, "abort: {error_rate: 5%}");
    rig.budget(1 << 20);
    for (int minute = 0; minute < 8; minute++) {
      for (int i = 0; i < 2000; i++) {
        rig.report(CANDIDATE, "given" + minute + "-" + i, SUCCESS);
      }
      rig.judge();
      for (int i = 0; i < 2000; i++) {
        String id = minute + "-" + i;
        rig.route(
            new Routed(
                new Job("paid", id, 1, id, null), CANDIDATE, Reason.BUCKET, "given" + id, null));
      }
      rig.judge();
      rig.pass(1);
    }

    assertThat(rig.check("missing").detail()).startsWith("0 of ");
    expect(PASS);
  }

  @Test
  void followsEveryMessageAgainSoonAfterABurst() {
    given(100, "abort: {error_rate: 5%}");
    rig.budget(1 << 20);
    rig.traffic(CANDIDATE, 50_000, SUCCESS);
    for (int minute = 0; minute < 25; minute++) {
      expect(PASS);
      rig.pass(1);
    }
    rig.traffic(CANDIDATE, 11, FAILED);
    expect(ABORT);
  }

  @Test
  void widensOldBinsAndLosesNoCount() {
    given(50, "");
    rig.budget(1 << 20);
    for (int look = 0; look < 200; look++) {
      for (String type : List.of("paid", "refund", "ship")) {
        rig.traffic(LEGACY, type, 5, SUCCESS);
        rig.traffic(CANDIDATE, type, 5, SUCCESS);
      }
      rig.pass(5);
      rig.judge();
    }

    assertThat(rig.check("error_rate").detail()).startsWith("0 of 3,000 messages");
    assertThat(rig.store.checkpoints().get("orders").orElseThrow()).hasSizeLessThan(50_000);
  }
}
