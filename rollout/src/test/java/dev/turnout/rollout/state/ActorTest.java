package dev.turnout.rollout.state;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ActorTest {
  @ParameterizedTest
  @ValueSource(ints = {0, '\n', 0x85, 0x2028, 0x202E, 0x2067})
  void aReasonCannotStartALineOrReorderOne(int control) {
    String reason = "late" + Character.toString(control) + "resumed by bo";

    assertThat(Actor.overHttp("ann", reason).did("rolled back"))
        .isEqualTo("rolled back by ann over HTTP: late resumed by bo");
  }

  @Test
  void aLongReasonIsCutBetweenCharacters() {
    String wide = Character.toString(0x1F600);

    assertThat(Actor.overHttp(null, "x" + wide.repeat(100_000)).reason())
        .isEqualTo("x" + wide.repeat(999) + "...");
  }
}
