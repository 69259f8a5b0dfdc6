package dev.turnout.brokers.deadletters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.deadletters.DeadLetterCounter.OwnWork;
import dev.turnout.brokers.inspection.QueueState;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class DebouncedDepthCounterTest {
  private String cursor;
  private OwnWork work = OwnWork.NONE;

  @Test
  void aCounterThatDipsAndRecoversIsNoArrival() {
    assertThat(read(0, 5).count()).isZero();
    assertThat(read(10, 3).doubt()).contains("fallen");
    assertThat(read(20, 5).count()).isZero();
    assertThat(read(30, 7))
        .returns(2L, DeadLetterCounter.Arrivals::count)
        .returns(null, DeadLetterCounter.Arrivals::doubt);
  }

  @Test
  void aLastingFallBecomesTheNewLevel() {
    read(0, 500);
    read(10, 0);
    assertThat(read(100, 0).doubt()).isNotNull();
    assertThat(read(110, 4).count()).isEqualTo(4);
  }

  @Test
  void lookingThroughTheLettersForHoweverLongIsNoArrival() {
    read(0, 5);
    assertThat(read(10, 5, 5).count()).isZero();
    assertThat(read(20, 0, 5).doubt()).contains("consumer");
    assertThat(read(500, 0, 5).count()).isZero();
    assertThat(read(510, 6, 5).count()).isOne();
    assertThat(read(520, 6).count()).isZero();
  }

  @Test
  void exactCountersIncludeHeldLettersAndAcceptAFallAtOnce() {
    assertThat(DebouncedDepthCounter.exact(() -> new QueueState(2L, 0L, 5L, null, null)).since("5"))
        .returns(2L, DeadLetterCounter.Arrivals::count)
        .returns("7", DeadLetterCounter.Arrivals::cursor);
    assertThat(DebouncedDepthCounter.exact(() -> new QueueState(1L, 0L, 0L, null, null)).since("7"))
        .isEqualTo(
            new DeadLetterCounter.Arrivals(
                0, "the queue's depth has fallen, which can hide arrivals", List.of(), "1"));
  }

  @Test
  void whatArrivesDuringALookOrARemovalIsCountedOnceTheDepthHasSettled() {
    Duration old = Duration.ofDays(1);
    Duration fresh = Duration.ofSeconds(10);
    read(0, 5);

    work = new OwnWork(1, true, Duration.ZERO, 0, old);
    assertThatThrownBy(() -> read(1, 0)).hasMessage(DeadLetterCounter.PENDING);
    work = new OwnWork(1, false, fresh, 0, old);
    assertThatThrownBy(() -> read(2, 3)).hasMessage(DeadLetterCounter.PENDING);
    assertThat(read(3, 6)).isEqualTo(new DeadLetterCounter.Arrivals(1, null, List.of(), "6"));

    // Four are removed, which the depth does not show at first, and three arrive.
    work = new OwnWork(2, false, fresh, 4, fresh);
    assertThatThrownBy(() -> read(4, 6)).hasMessage(DeadLetterCounter.PENDING);
    work = new OwnWork(2, false, old, 4, old);
    assertThat(read(200, 5)).isEqualTo(new DeadLetterCounter.Arrivals(3, null, List.of(), "9"));

    work = new OwnWork(3, true, Duration.ZERO, 4, old);
    assertThat(read(201, 7))
        .isEqualTo(new DeadLetterCounter.Arrivals(2, DeadLetterCounter.PENDING, List.of(), "11"));
  }

  private DeadLetterCounter.Arrivals read(int second, long depth) {
    return read(second, depth, 0);
  }

  private DeadLetterCounter.Arrivals read(int second, long depth, long held) {
    Clock clock = Clock.fixed(Instant.ofEpochSecond(second), ZoneOffset.UTC);
    DeadLetterCounter.Arrivals arrivals =
        new DebouncedDepthCounter(
                () -> new QueueState(depth, 0L, held, null, null), Duration.ofSeconds(90), clock)
            .besides(() -> work)
            .since(cursor);
    cursor = arrivals.cursor();
    return arrivals;
  }
}
