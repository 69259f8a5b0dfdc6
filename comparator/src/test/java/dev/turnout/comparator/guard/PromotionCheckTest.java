package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.blocks.AttemptResult.FAILED;
import static dev.turnout.store.blocks.AttemptResult.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.store.blocks.AttemptResult;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PromotionCheckTest extends GuardHarnessTest {
  @Test
  void provesAShadowAndSaysWhen() {
    given(0, "");
    harness.mirrored(550, SUCCESS);
    harness.pass(10);

    Judgement half = harness.judge();
    assertThat(half.proven()).isFalse();
    assertThat(half.provenIn()).isEqualTo(Duration.ofMinutes(10));
    assertThat(half.promotion().detail())
        .isEqualTo(
            "It takes about 1,100 pairs to prove that the shadow fails at most 1.25 times as often as legacy, plus 0.5%; so far 0 of 550 pairs differ.");

    harness.mirrored(550, SUCCESS);
    assertThat(harness.judge().proven()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"10, true", "23, false"})
  void provesALiveSplitOnlyWithinTheMargin(int failingPerThousand, boolean proven) {
    given(50, "abort: {error_rate: 50%, ratio: 2}");
    harness.traffic(LEGACY, 9900, SUCCESS);
    harness.traffic(LEGACY, 100, FAILED);
    harness.traffic(CANDIDATE, 10_000 - 10 * failingPerThousand, SUCCESS);
    harness.traffic(CANDIDATE, 10 * failingPerThousand, FAILED);

    expect(PASS);
    assertThat(harness.judge().proven()).isEqualTo(proven);
  }

  @Test
  void letsTheShadowsPairsVouchForACandidateThatHasRun() {
    given(1, "");
    harness.mirrored(2000, SUCCESS);
    harness.traffic(CANDIDATE, 59, SUCCESS);
    assertThat(harness.judge().proven()).isFalse();
    harness.traffic(CANDIDATE, 1, SUCCESS);
    assertThat(harness.judge().proven()).isTrue();

    harness.pass(1);
    harness.versions.putAll(Map.of(SHADOW, "v2", CANDIDATE, "v1"));
    harness.mirrored(2000, SUCCESS);
    harness.traffic(CANDIDATE, 60, SUCCESS);
    assertThat(harness.judge().proven()).isFalse();
  }

  @Test
  void letsNoPairsVouchAgainstTheCandidatesOwnRate() {
    given(50, "");
    harness.mirrored(1200, SUCCESS);
    harness.traffic(LEGACY, 12, FAILED);
    harness.traffic(CANDIDATE, 1175, SUCCESS);
    harness.traffic(CANDIDATE, 25, FAILED);
    expect(PASS);
    assertThat(harness.judge().promotion().detail())
        .startsWith("The plan waits while this is in doubt: 25 of 1,200");

    harness.traffic(CANDIDATE, 600, SUCCESS);
    assertThat(harness.judge().proven()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"2, false", "60, false", "0, true"})
  void letsNoShadowVouchThatLosesCopies(int minutesLater, boolean proven) {
    given(1, "");
    harness.mirrored(2000, SUCCESS);
    harness.mirrored(200, null);
    harness.traffic(CANDIDATE, 60, SUCCESS);
    harness.pass(minutesLater);
    expect(PASS);
    assertThat(harness.judge().proven()).isEqualTo(proven);
    assertThat(
            harness
                .judge()
                .promotion()
                .detail()
                .contains("200 of 2,200 messages were not finished by the shadow"))
        .isEqualTo(!proven);
  }

  @Test
  void letsNoShadowVouchThatLosesRetries() {
    given(1, "");
    harness.mirrored(2000, SUCCESS);
    harness.traffic(CANDIDATE, 60, SUCCESS);
    List<String> retried = harness.mirrored(100, null);
    harness.attempt = 2;
    retried.forEach(id -> harness.report(SHADOW, id, SUCCESS));
    expect(PASS);
    assertThat(harness.judge().proven()).isFalse();

    harness.attempt = 1;
    retried.forEach(id -> harness.report(SHADOW, id, AttemptResult.RETRY));
    assertThat(harness.judge().proven()).isTrue();
  }

  @Test
  void seesNoGapInAJobThatIsReleasedMoreOftenThanTheGuardKeeps() {
    given(50, "");
    harness.traffic(LEGACY, 100, SUCCESS);
    harness.traffic(CANDIDATE, 100, SUCCESS);
    for (String id : harness.traffic(CANDIDATE, 5, null)) {
      for (harness.attempt = 1; harness.attempt < 100; harness.attempt++) {
        harness.report(CANDIDATE, id, AttemptResult.RETRY);
      }
      harness.report(CANDIDATE, id, SUCCESS);
    }
    expect(PASS);
  }

  @Test
  void promisesNoTimeWithTwentyKeys() {
    given(50, "");
    for (int i = 0; i < 400; i++) {
      harness.run(i % 20 < 10 ? CANDIDATE : LEGACY, "k" + i % 20, SUCCESS);
      harness.pass(0.01);
      assertThat(i % 20 > 0 || harness.judge().provenIn() == null).isTrue();
    }
    assertThat(harness.judge().promotion().detail())
        .contains("has shown 20 keys", "will not be proven");
  }

  @Test
  void estimatesTheTimeWhereEveryKeyIsNew() {
    given(50, "");
    for (int minute = 0; minute < 5; minute++) {
      harness.traffic(LEGACY, 55, SUCCESS);
      harness.traffic(CANDIDATE, 55, SUCCESS);
      harness.pass(1);
    }
    assertThat(harness.judge().provenIn()).isCloseTo(Duration.ofMinutes(15), Duration.ofMinutes(1));
  }

  @Test
  void waitsOutADoubtThatIsNoVerdictYet() {
    given(10, "");
    harness.traffic(LEGACY, 45_000, SUCCESS);
    harness.traffic(CANDIDATE, 5000, SUCCESS);
    assertThat(harness.judge().proven()).isTrue();

    harness.pass(3);
    harness.traffic(LEGACY, 900, SUCCESS);
    harness.traffic(CANDIDATE, 97, SUCCESS);
    harness.traffic(CANDIDATE, 3, FAILED);
    expect(PASS);
    assertThat(harness.judge().proven()).isFalse();
    assertThat(harness.judge().promotion().detail())
        .startsWith("The plan waits while this is in doubt: 3 of");
  }
}
