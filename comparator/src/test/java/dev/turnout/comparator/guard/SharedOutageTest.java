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

import dev.turnout.comparator.report.Verdict;
import dev.turnout.messages.Reason;
import dev.turnout.messages.Side;
import dev.turnout.store.blocks.AttemptResult;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What hits both sides is not the new consumer's fault, and what looks like it hides no fault. */
class SharedOutageTest extends GuardHarnessTest {
  private final Map<Integer, List<Runnable>> due = new HashMap<>();
  private final Random random = new Random(1);
  private int second;
  private int numbers;

  private String send(Side side) {
    String id = "m" + numbers++;
    return harness.route(side, "paid", id, id, Reason.BUCKET);
  }

  private String mirror() {
    String id = send(LEGACY);
    return harness.route(SHADOW, "paid", id, id, Reason.BUCKET);
  }

  private void ends(Side side, String id, int at, AttemptResult result) {
    ends(side, id, at, at, result);
  }

  private void ends(Side side, String id, int at, int heard, AttemptResult result) {
    due.computeIfAbsent(heard, added -> new ArrayList<>())
        .add(() -> harness.report(side, id, result, 10, "", harness.now.minusSeconds(heard - at)));
  }

  private void pair(AttemptResult onLegacy, int lag, AttemptResult onShadow) {
    String id = mirror();
    ends(LEGACY, id, second, onLegacy);
    ends(SHADOW, id, second + lag, onShadow);
  }

  private AttemptResult failing(double rate) {
    return random.nextDouble() < rate ? FAILED : SUCCESS;
  }

  private void ordinaryPair(double declines) {
    AttemptResult result = failing(declines);
    pair(result, 1, result);
  }

  /** Returns the verdicts of the seconds that were judged. */
  private List<Verdict> play(int seconds, IntPredicate judged, Runnable eachSecond) {
    List<Verdict> verdicts = new ArrayList<>();
    for (int end = second + seconds; second < end; second++) {
      eachSecond.run();
      due.getOrDefault(second, List.of()).forEach(Runnable::run);
      if (judged.test(second)) {
        verdicts.add(harness.judge().verdict());
      } else if (second % 20 == 0) {
        harness.save();
      }
      harness.now = harness.now.plusSeconds(1);
    }
    return verdicts;
  }

  /** Both sides run the same code, the shadow so much later. It is judged at the edges too. */
  private List<Verdict> outage(
      int apart, int batch, int lag, int from, int until, double rate, int seconds) {
    IntFunction<AttemptResult> world = at -> failing(at >= from && at < until ? rate : 0);
    return play(
        seconds,
        at -> Math.abs(at - from) < 3 || Math.abs(at - until) < 3 || at % Math.max(90, apart) == 0,
        () -> {
          for (int i = 0; i < batch && second % apart == 0; i++) {
            pair(world.apply(second), lag, world.apply(second + lag));
          }
        });
  }

  @ParameterizedTest
  @CsvSource({
    "in the middle, 2, 1, 120, 1800, 2100, 1, 120",
    "in the first minutes, 2, 1, 120, 180, 780, 1, 120",
    "for most of the step, 2, 1, 120, 180, 2400, 1, 120",
    "from the start, 2, 1, 120, 0, 600, 1, 60",
    "on a quiet route, 40, 1, 120, 1200, 1800, 1, 6",
    "for hours on a very quiet route, 600, 1, 30, 60002, 67202, 1, 2",
    "for three seconds, 1, 3, 1, 1200, 1203, 1, 6",
    "for half a minute off the clock's beat, 1, 1, 1, 1210, 1240, 1, 2",
    "that splits one pair, 2, 1, 1, 1211, 1240, 1, 1",
    "of a quarter of the calls, 2, 1, 1, 1200, 1800, 0.25, 105",
    "of a tenth of the calls, 2, 1, 1, 1200, 1800, 0.1, 48"
  })
  void leavesOutWhatAnOutageMadeDiffer(
      String when, int apart, int batch, int lag, int from, int until, double rate, int leftOut) {
    given(0, "");
    assertThat(outage(apart, batch, lag, from, until, rate, until + 1200 + 3 * apart))
        .doesNotContain(ABORT);
    expectPass();
    assertThat(harness.check("outcome_mismatch").detail())
        .contains("Left out: " + leftOut + " message");
  }

  @Test
  void anOutageInTheNewestWindowIsNoPass() {
    given(0, "");
    outage(2, 1, 120, 600, 800, 1, 1200);
    assertThat(expect(INCONCLUSIVE, "outcome_mismatch").detail())
        .startsWith("Lately, 120 messages");
  }

  @Test
  void aShadowThatStoppedInAnOutageHoldsNoLiveCandidateBack() {
    given(50, "");
    outage(2, 1, 120, 600, 900, 1, 800);
    harness.pass(30);
    harness.traffic(CANDIDATE, 200, SUCCESS);
    harness.traffic(LEGACY, 200, SUCCESS);
    expectPass();
  }

  @ParameterizedTest
  @EnumSource(names = {"SHADOW", "CANDIDATE"})
  void waitsForLegacysLateLogWhileBothDrainABatch(Side side) {
    given(side == SHADOW ? 0 : 50, "");
    String retried = send(LEGACY);
    IntStream.range(0, 3000).forEach(attempt -> harness.report(LEGACY, retried, RETRY));
    harness.report(LEGACY, retried, SUCCESS);
    IntFunction<AttemptResult> world = at -> at >= 550 && at < 570 ? FAILED : SUCCESS;
    for (int i = 0; i < 3000; i++) {
      String id = side == SHADOW ? mirror() : send(LEGACY);
      ends(LEGACY, id, i / 3, (i / 3 / 180 + 1) * 180, world.apply(i / 3));
      ends(side, side == SHADOW ? id : send(CANDIDATE), i / 2, world.apply(i / 2));
    }
    assertThat(play(1600, at -> at % 40 == 0, () -> {})).doesNotContain(ABORT);
  }

  @Test
  void aSkippedFraudCheckIsNotHiddenByTheDeclinesAroundIt() {
    given(0, "");
    List<Verdict> verdicts =
        play(
            4800,
            at -> at > 700 && at % 240 == 0,
            () -> {
              if (second % 2 == 0) {
                ordinaryPair(0.02);
              }
              if (second == 700) {
                send(LEGACY);
              }
              if (second >= 600 && second < 780) {
                pair(FAILED, 1, second % 2 == 0 ? FAILED : SUCCESS);
              }
            });
    assertThat(verdicts).doesNotContain(PASS);
    assertThat(expect(ABORT, "outcome_mismatch").detail()).startsWith("90 of ");
  }

  @Test
  void givingUpWhereLegacyRetriesIsNoOutage() {
    given(0, "");
    play(
        1200,
        at -> false,
        () -> {
          if (second >= 600 && second < 610) {
            String id = mirror();
            ends(LEGACY, id, second, RETRY);
            ends(LEGACY, id, second + 30, SUCCESS);
            ends(SHADOW, id, second + 1, FAILED);
          } else {
            ordinaryPair(0.03);
          }
        });
    assertThat(expect(ABORT, "outcome_mismatch").detail()).startsWith("10 of ");
  }

  @ParameterizedTest
  @CsvSource({"0.4, 300, false", "0.4, 1200, true", "0.8, 300, true"})
  void atShareOneHundredASpellThatLegacyKeptHavingAbortsOnlyIfLongerOrWorse(
      double rate, int length, boolean aborts) {
    given(50, "");
    play(3600, at -> at == 3599, () -> renewals(List.of(LEGACY, CANDIDATE), 0.4, 300));
    harness.step(100);
    List<Verdict> verdicts =
        play(1800, at -> at % 120 == 0, () -> renewals(List.of(CANDIDATE), rate, length));
    assertThat(verdicts.contains(ABORT)).isEqualTo(aborts);
    expect(aborts ? ABORT : PASS, "error_rate");
  }

  @Test
  void twoOldSpellsDoNotExcuseOneEveryHalfHour() {
    given(50, "");
    play(3600, at -> false, () -> renewals(List.of(LEGACY, CANDIDATE), 0.4, 300));
    harness.pass(24 * 60);
    harness.traffic(LEGACY, 100, SUCCESS);
    harness.judge();
    harness.step(100);
    play(3600, at -> false, () -> renewals(List.of(CANDIDATE), 0.4, 300));
    expect(ABORT, "error_rate");
  }

  @Test
  void anOutageThatThePeriodCutsInHalfIsNoAbort() {
    given(0, "");
    IntFunction<AttemptResult> world = at -> failing(at >= 600 && at < 720 ? 0.5 : 0);
    Runnable legacyLags =
        () -> {
          if (second % 2 == 0) {
            String id = mirror();
            ends(SHADOW, id, second, world.apply(second));
            ends(LEGACY, id, second + 120, world.apply(second + 120));
          }
        };
    play(600, at -> false, legacyLags);
    harness.step(0);
    play(4200, at -> false, legacyLags);
    expect(INCONCLUSIVE, "outcome_mismatch");
  }

  private void renewals(List<Side> sides, double rate, int length) {
    boolean renewing = second % 1800 >= 300 && second % 1800 < 300 + length;
    sides.forEach(side -> ends(side, send(side), second, failing(renewing ? rate : 0.02)));
  }
}
