package dev.turnout.rollout.alerts;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.api.Test;

class SourceWaitTrackerTest {
  private final SourceWaitTracker wait = new SourceWaitTracker();

  private long ageAt(long second, long waiting, long routed) {
    return wait.after(Instant.ofEpochSecond(second), waiting, routed).toSeconds();
  }

  @Test
  void aSourceThatIsNeverEmptyButFlowsStaysYoung() {
    for (int second = 0; second < 600; second += 15) {
      assertThat(ageAt(second, 500, 100L * second)).isZero();
    }
  }

  @Test
  void aSlowRouterIsAsFarBehindAsTheOldestLookThatItHasNotCleared() {
    assertThat(ageAt(0, 100, 0)).isZero();
    assertThat(ageAt(15, 160, 40)).isEqualTo(15);
    assertThat(ageAt(30, 220, 80)).isEqualTo(30);
    assertThat(ageAt(45, 280, 120)).isEqualTo(30);
  }

  @Test
  void aLongStallKeepsItsStart() {
    for (int second = 0; second < 3000; second++) {
      assertThat(ageAt(second, 1L + second, 0)).isEqualTo(second);
    }
  }
}
