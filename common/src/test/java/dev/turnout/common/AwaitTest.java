package dev.turnout.common;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AwaitTest {
  @Test
  synchronized void testsTheConditionEvenWithNoTimeLeft() {
    assertThat(Await.onMonitor(this, Duration.ofSeconds(-1), () -> true)).isTrue();
    assertThat(Await.byPolling(Duration.ofSeconds(-1), pause -> 1, () -> true)).isTrue();
  }

  @Test
  synchronized void givesUpAtTheLimit() {
    assertThat(Await.onMonitor(this, Duration.ofMillis(5), () -> false)).isFalse();
    assertThat(Await.byPolling(Duration.ofMillis(5), pause -> 1, () -> false)).isFalse();
  }

  @Test
  void pollsUntilTheConditionFirstHolds() {
    AtomicInteger looks = new AtomicInteger();
    assertThat(Await.byPolling(Await.FOREVER, pause -> 1, () -> looks.incrementAndGet() >= 3))
        .isTrue();
    assertThat(looks).hasValue(3);
  }

  @Test
  synchronized void anInterruptEndsTheWaitAndStaysSet() {
    Thread.currentThread().interrupt();
    boolean came =
        Await.onMonitor(this, Await.FOREVER, () -> false)
            || Await.byPolling(Await.FOREVER, pause -> 1, () -> false);
    assertThat(Thread.interrupted()).isTrue();
    assertThat(came).isFalse();
  }
}
