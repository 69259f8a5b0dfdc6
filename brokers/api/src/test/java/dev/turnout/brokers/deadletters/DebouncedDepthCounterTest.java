package dev.turnout.brokers.deadletters;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.inspection.QueueState;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.Test;

class DebouncedDepthCounterTest {
  private String cursor;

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
        .isEqualTo(new DeadLetterCounter.Arrivals(0, null, List.of(), "1"));
  }

  private DeadLetterCounter.Arrivals read(int second, long depth) {
    return read(second, depth, 0);
  }

  private DeadLetterCounter.Arrivals read(int second, long depth, long held) {
    Clock clock = Clock.fixed(Instant.ofEpochSecond(second), ZoneOffset.UTC);
    DeadLetterCounter.Arrivals arrivals =
        new DebouncedDepthCounter(
                () -> new QueueState(depth, 0L, held, null, null), Duration.ofSeconds(90), clock)
            .since(cursor);
    cursor = arrivals.cursor();
    return arrivals;
  }
}
