package dev.turnout.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BackoffTest {
  private static final Duration FIRST = Duration.ofSeconds(1);
  private static final Duration LONGEST = Duration.ofSeconds(5);

  @Test
  void doublesUpToTheLimitHoweverManyFailures() {
    Backoff backoff = new Backoff(FIRST, LONGEST, 0);
    assertThat(Stream.of(1, 2, 3, 4, 65, Integer.MAX_VALUE).map(backoff::after))
        .map(Duration::toSeconds)
        .containsExactly(1L, 2L, 4L, 5L, 5L, 5L);
  }

  @Test
  void jitterTakesOffUpToItsPart() {
    Backoff backoff = new Backoff(FIRST, LONGEST, 0.25);
    LongSummaryStatistics millis =
        LongStream.range(0, 2000).map(n -> backoff.after(1).toMillis()).summaryStatistics();
    assertThat(millis.getMin()).isBetween(750L, 775L);
    assertThat(millis.getMax()).isBetween(975L, 1000L);
  }

  @Test
  void countsFailuresUntilItIsReset() {
    Backoff backoff = new Backoff(FIRST, LONGEST, 0);
    assertThat(backoff.nextNanos()).isEqualTo(FIRST.toNanos());
    assertThat(backoff.nextNanos()).isEqualTo(2 * FIRST.toNanos());
    assertThat(backoff.hasFailed()).isTrue();

    backoff.reset();
    assertThat(backoff.hasFailed()).isFalse();
    assertThat(backoff.nextNanos()).isEqualTo(FIRST.toNanos());
  }
}
