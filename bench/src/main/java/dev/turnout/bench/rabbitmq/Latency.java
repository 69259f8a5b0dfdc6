package dev.turnout.bench.rabbitmq;

import com.rabbitmq.client.Channel;
import dev.turnout.bench.Orders;
import dev.turnout.bench.TrialFigures;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.rabbitmq.RabbitFixture;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Time from producer to consumer at a steady 1,000 messages a second, after a warm-up. */
record Latency(RabbitFixture rabbit, int warmUp, int measured) {
  static final String P99 = "p99 ms";

  private static final long INTERVAL_NANOS = 1_000_000;

  TrialFigures through(Supplier<Router> contender) {
    try (RabbitTrialQueues queues = new RabbitTrialQueues(rabbit);
        Router router = contender.get()) {
      Waits.forThat("the contender consumes")
          .until(() -> rabbit.call(channel -> channel.consumerCount(RabbitTrialQueues.SOURCE)) > 0);
      Histogram micros = rabbit.call(in -> rabbit.call(out -> measure(in, out)));
      return new TrialFigures()
          .with("p50 ms", micros.getValueAtPercentile(50) / 1e3)
          .with(P99, micros.getValueAtPercentile(99) / 1e3)
          .with("max ms", micros.getMaxValue() / 1e3);
    }
  }

  private Histogram measure(Channel in, Channel out) throws IOException, InterruptedException {
    Histogram micros = new ConcurrentHistogram(3);
    CountDownLatch arrivals = new CountDownLatch(warmUp + measured);
    long start = System.nanoTime() + Duration.ofMillis(100).toNanos();
    for (String queue : List.of(RabbitTrialQueues.LEGACY, RabbitTrialQueues.CANDIDATE)) {
      in.basicConsume(
          queue,
          /* autoAck= */ true,
          (tag, delivery) -> {
            int number = Orders.numberIn(delivery.getBody());
            if (number >= warmUp) {
              // From when it was due, so that a stalled producer hides nothing.
              micros.recordValue((System.nanoTime() - start - number * INTERVAL_NANOS) / 1000);
            }
            arrivals.countDown();
          },
          tag -> {});
    }
    for (int number = 0; number < warmUp + measured; number++) {
      long due = start + number * INTERVAL_NANOS;
      while (System.nanoTime() - due < 0) {
        LockSupport.parkNanos(due - System.nanoTime());
      }
      out.basicPublish(
          "", RabbitTrialQueues.SOURCE, RabbitTrialQueues.properties(number), Orders.body(number));
    }
    if (!arrivals.await(Waits.LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      throw new AssertionError(arrivals.getCount() + " messages never arrived");
    }
    return micros;
  }
}
