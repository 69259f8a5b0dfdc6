package dev.turnout.brokers.routing;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PollingSourceTest {
  @Test
  void manyIdleSourcesLookLessOftenThanEachOneWouldAlone() throws InterruptedException {
    AtomicInteger looks = new AtomicInteger();
    Duration idle = Duration.ofSeconds(1);
    List<Thread> routes =
        Stream.generate(() -> new Thread(() -> empty(looks).fetch(idle))).limit(100).toList();

    routes.forEach(Thread::start);
    for (Thread route : routes) {
      route.join();
    }

    // Each doubles its pause from 1 ms to 250. At 5 ms, they would look 20,000 times.
    assertThat(looks.get()).isBetween(100, 5000);
  }

  private static Source empty(AtomicInteger looks) {
    return new PollingSource(Duration.ofMillis(5)) {
      @Override
      protected PolledBatch readBatch() {
        looks.incrementAndGet();
        return null;
      }

      @Override
      public void close() {}
    };
  }
}
