package dev.turnout.rollout.control;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SuspensionGuardTest {
  private static final long SECOND = 1_000_000_000L;
  private long now;
  private final SuspensionGuard guard = new SuspensionGuard(() -> now);

  @Test
  void holdsFromTheMomentOfWakingUntilAReadingThatBeganAfterIt() {
    now = SECOND;
    assertThat(guard.holdsCandidate()).isFalse();

    now = 60 * SECOND;
    assertThat(guard.holdsCandidate()).isTrue();
    guard.tick();
    guard.latchRead(SECOND);
    assertThat(guard.holdsCandidate()).isTrue();
    guard.latchRead(now);
    assertThat(guard.holdsCandidate()).isFalse();
  }

  @Test
  void givesUpOnALatchThatCannotBeRead() {
    for (now = 60 * SECOND; now < 70 * SECOND; now += SECOND) {
      guard.tick();
      assertThat(guard.holdsCandidate()).isTrue();
    }
    assertThat(guard.holdsCandidate()).isFalse();
  }
}
