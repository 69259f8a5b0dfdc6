package dev.turnout.bench.verdicts;

import static dev.turnout.bench.verdicts.Behaviour.changesEffects;
import static dev.turnout.bench.verdicts.Behaviour.fails;
import static dev.turnout.bench.verdicts.Behaviour.hangs;
import static dev.turnout.bench.verdicts.Behaviour.rejects;
import static dev.turnout.bench.verdicts.Behaviour.reportsLate;
import static dev.turnout.bench.verdicts.Work.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The rule that the benchmark holds the judge to. Every message is routed at time 0. */
class FaultOracleTest {
  private static final Behaviour A_CENT_OFF = changesEffects(cents -> cents + 1);

  @Test
  void oneDifferingPairShowsOnceBothOutcomesHaveArrived() {
    FaultOracle witness = afterAPair(Kind.broken("", A_CENT_OFF).with(reportsLate(5).onLegacy()));
    assertThat(witness.hasShownBy(5 * MINUTE)).isFalse();
    assertThat(witness.hasShownBy(6 * MINUTE)).isTrue();
  }

  @Test
  void onePairShowsNothingWhereTheFileAcceptsSome() {
    FaultOracle witness = afterAPair(Kind.broken("", fails("Bug")).writing("outcome_mismatch: 2%"));
    assertThat(witness.hasShownBy(MINUTE)).isFalse();
  }

  @Test
  void aLiveSplitTakesTwentyWrongMessages() {
    Kind kind = Kind.broken("", fails("Bug"));
    assertThat(afterLive(kind, 19).hasShownBy(MINUTE)).isFalse();
    assertThat(afterLive(kind, 20).hasShownBy(MINUTE)).isTrue();
  }

  @Test
  void aLiveSplitShowsNeitherAWrongValueNorAFewFailuresAmongMany() {
    Kind slight = Kind.broken("", fails("Bug").byChance(0.02)).with(rejects("Declined", 0.2));
    assertThat(afterLive(slight, 5000).hasShownBy(MINUTE)).isFalse();
    assertThat(afterLive(Kind.broken("", A_CENT_OFF), 5000).hasShownBy(MINUTE)).isFalse();
  }

  @Test
  void unfinishedWorkShowsTwoMinutesAfterItWasDue() {
    FaultOracle witness = afterLive(Kind.broken("", hangs()).with(reportsLate(10)), 20);
    assertThat(witness.hasShownBy(12 * MINUTE)).isFalse();
    assertThat(witness.hasShownBy(13 * MINUTE)).isTrue();
  }

  private static FaultOracle afterAPair(Kind kind) {
    FaultOracle witness = new FaultOracle(kind);
    Consumers consumers = consumers(kind);
    witness.seePair(
        consumers.deliver(order(0), Side.LEGACY), consumers.deliver(order(0), Side.SHADOW));
    return witness;
  }

  private static FaultOracle afterLive(Kind kind, int messages) {
    FaultOracle witness = new FaultOracle(kind);
    Consumers consumers = consumers(kind);
    for (int number = 0; number < messages; number++) {
      witness.see(consumers.deliver(order(number), Side.CANDIDATE));
    }
    return witness;
  }

  private static Consumers consumers(Kind kind) {
    Consumers consumers = new Consumers(kind, new SplittableRandom(1));
    consumers.setOnset(0);
    return consumers;
  }

  private static SimulatedOrder order(int number) {
    return new SimulatedOrder(number, number, JobType.PAYMENT, 1000, 0, number);
  }
}
