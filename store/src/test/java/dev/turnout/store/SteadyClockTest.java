package dev.turnout.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class SteadyClockTest {
  private static final Instant NOON = Instant.parse("2027-01-31T12:00:00Z");

  private Instant machine = NOON.plusSeconds(600);
  private long nanos = Long.MAX_VALUE - 5;
  private final SteadyClock time = new SteadyClock(() -> machine, () -> nanos);

  @Test
  void needsTheMachinesClockOnlyUntilTheDatabaseAnswers() {
    assertThat(time.instant()).isEqualTo(machine);
    time.follow(NOON, Instant.EPOCH);
    machine = NOON.minusSeconds(600);
    pass(Duration.ofSeconds(30).plusNanos(999));
    assertThat(time.instant()).isEqualTo(NOON.plusSeconds(30));
  }

  @Test
  void runsSlowerAfterASetBackUntilTheDatabaseHasCaughtUp() {
    time.follow(NOON, NOON);
    time.follow(NOON.minusSeconds(600), NOON);
    assertThat(time.instant()).isEqualTo(NOON);
    pass(Duration.ofSeconds(100));
    assertThat(time.instant()).isEqualTo(NOON.plusSeconds(90));
    pass(Duration.ofSeconds(6900));
    assertThat(time.instant()).isEqualTo(NOON.plusSeconds(6400));
  }

  @Test
  void followsAClockThatIsSetForwardAndAnotherProcessThatIsAhead() {
    time.follow(NOON, NOON);
    time.follow(NOON.plusSeconds(600), NOON);
    assertThat(time.instant()).isEqualTo(NOON.plusSeconds(600));
    time.follow(NOON, NOON.plusSeconds(700));
    assertThat(time.instant()).isEqualTo(NOON.plusSeconds(700));
  }

  @Test
  void givesUpATimeThatWasOverADayAhead() {
    Instant wrong = NOON.plus(Duration.ofHours(25));
    time.follow(wrong, wrong);
    time.follow(NOON, wrong);
    assertThat(time.instant()).isEqualTo(NOON);
  }

  private void pass(Duration elapsed) {
    nanos += elapsed.toNanos();
  }
}
