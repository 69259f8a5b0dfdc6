package dev.turnout.comparator.guard;

import static dev.turnout.comparator.report.Verdict.PASS;
import static dev.turnout.messages.Side.CANDIDATE;
import static dev.turnout.messages.Side.LEGACY;
import static dev.turnout.messages.Side.SHADOW;
import static dev.turnout.store.Result.FAILED;
import static dev.turnout.store.Result.SUCCESS;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PromotionTest extends RigTest {
  @Test
  void provesAShadowAndSaysWhen() {
    given(0, "");
    rig.mirrored(550, SUCCESS);
    rig.pass(10);

    Judgement half = rig.judge();
    assertThat(half.proven()).isFalse();
    assertThat(half.provenIn()).isEqualTo(Duration.ofMinutes(10));
    assertThat(half.promotion().detail())
        .isEqualTo(
            "It takes about 1,100 pairs to prove that the shadow fails at most 1.25 times as often as legacy, plus 0.5%; so far 0 of 550 pairs differ.");

    rig.mirrored(550, SUCCESS);
    assertThat(rig.judge().proven()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"10, true", "23, false"})
  void provesALiveSplitOnlyWithinTheMargin(int failingPerThousand, boolean proven) {
    given(50, "abort: {error_rate: 50%, ratio: 2}");
    rig.traffic(LEGACY, 9900, SUCCESS);
    rig.traffic(LEGACY, 100, FAILED);
    rig.traffic(CANDIDATE, 10_000 - 10 * failingPerThousand, SUCCESS);
    rig.traffic(CANDIDATE, 10 * failingPerThousand, FAILED);

    expect(PASS);
    assertThat(rig.judge().proven()).isEqualTo(proven);
  }

  @Test
  void letsTheShadowsPairsVouchForACandidateThatHasRun() {
    given(1, "");
    rig.mirrored(2000, SUCCESS);
    rig.traffic(CANDIDATE, 59, SUCCESS);
    assertThat(rig.judge().proven()).isFalse();
    rig.traffic(CANDIDATE, 1, SUCCESS);
    assertThat(rig.judge().proven()).isTrue();

    rig.pass(1);
    rig.versions.putAll(Map.of(SHADOW, "v2", CANDIDATE, "v1"));
    rig.mirrored(2000, SUCCESS);
    rig.traffic(CANDIDATE, 60, SUCCESS);
    assertThat(rig.judge().proven()).isFalse();
  }

  @Test
  void letsNoPairsVouchAgainstTheCandidatesOwnRate() {
    given(50, "");
    rig.mirrored(1200, SUCCESS);
    rig.traffic(LEGACY, 12, FAILED);
    rig.traffic(CANDIDATE, 1175, SUCCESS);
    rig.traffic(CANDIDATE, 25, FAILED);
    expect(PASS);
    assertThat(rig.judge().promotion().detail())
        .startsWith("The plan waits while this is in doubt: 25 of 1,200");

    rig.traffic(CANDIDATE, 600, SUCCESS);
    assertThat(rig.judge().proven()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"2, false", "60, false", "0, true"})
  void letsNoShadowVouchThatLosesCopies(int minutesLater, boolean proven) {
    given(1, "");
    rig.mirrored(2000, SUCCESS);
    rig.mirrored(200, null);
    rig.traffic(CANDIDATE, 60, SUCCESS);
    rig.pass(minutesLater);
    expect(PASS);
    assertThat(rig.judge().proven()).isEqualTo(proven);
    assertThat(
            rig.judge()
                .promotion()
                .detail()
                .contains("200 of 2,200 messages were not finished by the shadow"))
        .isEqualTo(!proven);
  }

  @Test
  void promisesNoTimeWithTwentyKeys() {
    given(50, "");
    for (int i = 0; i < 400; i++) {
      rig.run(i % 20 < 10 ? CANDIDATE : LEGACY, "k" + i % 20, SUCCESS);
      rig.pass(0.01);
      assertThat(i % 20 > 0 || rig.judge().provenIn() == null).isTrue();
    }
    assertThat(rig.judge().promotion().detail())
        .contains("has shown 20 keys", "will not be proven");
  }

  @Test
  void estimatesTheTimeWhereEveryKeyIsNew() {
    given(50, "");
    for (int minute = 0; minute < 5; minute++) {
      rig.traffic(LEGACY, 55, SUCCESS);
      rig.traffic(CANDIDATE, 55, SUCCESS);
      rig.pass(1);
    }
    assertThat(rig.judge().provenIn()).isCloseTo(Duration.ofMinutes(15), Duration.ofMinutes(1));
  }

  @Test
  void waitsOutADoubtThatIsNoVerdictYet() {
    given(10, "");
    rig.traffic(LEGACY, 45_000, SUCCESS);
    rig.traffic(CANDIDATE, 5000, SUCCESS);
    assertThat(rig.judge().proven()).isTrue();

    rig.pass(3);
    rig.traffic(LEGACY, 900, SUCCESS);
    rig.traffic(CANDIDATE, 97, SUCCESS);
    rig.traffic(CANDIDATE, 3, FAILED);
    expect(PASS);
    assertThat(rig.judge().proven()).isFalse();
    assertThat(rig.judge().promotion().detail())
        .startsWith("The plan waits while this is in doubt: 3 of");
  }
}
