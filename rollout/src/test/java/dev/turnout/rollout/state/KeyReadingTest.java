package dev.turnout.rollout.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.config.Percent;
import dev.turnout.rollout.Given;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyReadingTest {
  /** At share 100, legacy may have no consumer left to hand over to. */
  @ParameterizedTest
  @CsvSource({"true, 50, true", "true, 100, false", "false, 50, false"})
  void anOrderedRouteHandsOverAStepOfAnOlderReading(boolean ordered, int share, boolean expected) {
    String older = "[salty, [order_id], {}, null, {}, [], []]";
    RolloutState state =
        RolloutState.NEW.withStep(
            new RolloutState.StoredStep(Given.START, Given.percent(share), Percent.NONE, older));
    String settings = "share: %d, ordered: %s, salt: salty".formatted(share, ordered);
    assertThat(Rules.changesKeySides(Given.route(settings), state)).isEqualTo(expected);
  }
}
