package dev.turnout.brokers.rabbitmq.inspection;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queues in which Laravel's RabbitMQ driver delays jobs: {@code QUEUE.delay.MILLISECONDS}, one
 * for each delay. AMQP cannot list queues, and a job need not show its delay, which may be a
 * worker's option. So this asks for the usual names.
 */
public final class LaravelDelayQueues {
  /** In seconds. Each missing queue adds a line to the broker's log, so longer ones are round. */
  private static final List<Integer> DELAYS =
      Stream.of(steps(1, 300), steps(30, 3600), steps(1800, 86_400))
          .flatMap(IntStream::boxed)
          .distinct()
          .toList();

  private LaravelDelayQueues() {}

  private static IntStream steps(int step, int last) {
    return IntStream.rangeClosed(1, last / step).map(count -> count * step);
  }

  /** Names one of the side's delay queues that holds a job; null if none does. */
  public static @Nullable String findWaiting(RabbitQueueInspector inspector, String side) {
    return DELAYS.stream()
        .map(seconds -> side + ".delay." + seconds * 1000)
        .filter(name -> AmqpProperty.isShort(name) && holdsJobs(inspector, name))
        .findFirst()
        .orElse(null);
  }

  private static boolean holdsJobs(RabbitQueueInspector inspector, String queue) {
    try {
      return inspector.count(queue).getMessageCount() != 0;
    } catch (BrokerException e) {
      if (e.isMissingQueue()) {
        return false;
      }
      throw e;
    }
  }
}
