package dev.turnout.rollout;

import static dev.turnout.rollout.Given.after;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Side;
import dev.turnout.store.Reading;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class LegacyQueueTest {
  @Test
  void anIdleOrUnreadQueueProvesNothing() {
    assertThat(isDead()).isFalse();
    assertThat(isDead(depth(0, 0), depth(50, 0))).isFalse();
    assertThat(isDead(depth(0, 5), depth(10, 5))).isFalse();
    assertThat(
            isDead(depth(0, 5), Reading.failed(Side.LEGACY, Reading.Subject.QUEUE, after(50), "")))
        .isFalse();
  }

  @Test
  void messagesThatNothingTakesProveItDead() {
    assertThat(isDead(depth(20, 5), depth(50, 9))).isTrue();
    assertThat(isDead(depth(20, 0), depth(50, 9))).isFalse();
    assertThat(isDead(depth(20, 5), depth(40, 4), depth(50, 9))).isFalse();
    assertThat(isDead(depth(20, 5), reading(50, 9, null, true))).isFalse();
    assertThat(isDead(depth(20, 5), reading(50, 9, Duration.ofSeconds(3), false))).isFalse();
  }

  private static boolean isDead(Reading... readings) {
    return LegacyQueue.of(Given.route("share: 100"), List.of(readings), after(60)).isDead();
  }

  private static Reading depth(long second, long ready) {
    return reading(second, ready, null, false);
  }

  private static Reading reading(long second, long ready, Duration age, boolean attended) {
    return new Reading(
        Side.LEGACY, Reading.Subject.QUEUE, after(second), ready, age, null, null, attended);
  }
}
