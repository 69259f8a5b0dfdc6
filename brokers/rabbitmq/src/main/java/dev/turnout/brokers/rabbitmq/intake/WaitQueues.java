package dev.turnout.brokers.rabbitmq.intake;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.client.RabbitErrors;
import dev.turnout.brokers.rabbitmq.inspection.QueueDeclaration;
import dev.turnout.brokers.rabbitmq.inspection.QueueStateEstimator;
import dev.turnout.brokers.rabbitmq.inspection.RabbitQueueInspector;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The queues where retries wait until they expire back into their own. A message expires only at
 * the front of a queue, so each order of magnitude of delay has one, and none waits far too long.
 */
public final class WaitQueues {
  private static final List<Duration> LONGEST_DELAYS =
      Stream.of(1, 10, 100).map(Duration::ofSeconds).toList();

  /**
   * How long to remember that they are missing or forbidden, since each query adds to the broker's
   * log.
   */
  private static final Duration ABSENCE_KEPT = Duration.ofMinutes(1);

  private final String queue;
  private final List<String> names;
  private @Nullable Absence absence;

  private record Absence(int consumers, long nanos, @Nullable BrokerException refusal) {}

  public WaitQueues(String queue) {
    this.queue = queue;
    List<String> all =
        Stream.concat(
                LONGEST_DELAYS.stream().map(delay -> delay.toSeconds() + "s"), Stream.of("long"))
            .map(suffix -> queue + ".retry." + suffix)
            .toList();
    names = all.stream().allMatch(AmqpProperty::isShort) ? all : List.of();
  }

  String forDelay(Duration delay) {
    return names.get(
        (int) LONGEST_DELAYS.stream().filter(longest -> delay.compareTo(longest) > 0).count());
  }

  /** Declares quorum queues, as only those keep an expired message until its move is confirmed. */
  void declare(RabbitConnection connection) throws IOException {
    QueueDeclaration declaration =
        new QueueDeclaration(
            true,
            false,
            Map.of(
                QueueDeclaration.TYPE,
                "quorum",
                QueueDeclaration.DEAD_LETTER_EXCHANGE,
                "",
                QueueDeclaration.DEAD_LETTER_KEY,
                queue,
                "x-dead-letter-strategy",
                "at-least-once",
                "x-overflow",
                "reject-publish"));
    for (String name : names) {
      declaration.declare(connection, name);
    }
  }

  public List<String> names() {
    return names;
  }

  boolean arePossible() {
    return !names.isEmpty();
  }

  /**
   * Counts those that exist. Workers declare them in order, so it stops at the first missing. It
   * fails at a forbidden one, as the broker then does not say whether it exists.
   */
  public Map<String, QueueStateEstimator.Counts> count(RabbitQueueInspector inspector) {
    Map<String, QueueStateEstimator.Counts> counts = new LinkedHashMap<>();
    for (String name : names) {
      try {
        counts.put(name, inspector.measure(name));
      } catch (BrokerException e) {
        if (e.isMissingQueue()) {
          break;
        }
        throw e;
      }
    }
    return counts;
  }

  /**
   * How many retries are waiting; null when the wait queues do not exist.
   *
   * @param consumers the main queue's count. When it changes, a new worker may have declared the
   *     wait queues
   */
  public synchronized @Nullable Long waiting(RabbitQueueInspector inspector, int consumers) {
    long now = System.nanoTime();
    if (absence != null
        && absence.consumers() == consumers
        && now - absence.nanos() < ABSENCE_KEPT.toNanos()) {
      if (absence.refusal() != null) {
        throw absence.refusal();
      }
      return null;
    }
    Map<String, QueueStateEstimator.Counts> counts;
    try {
      counts = count(inspector);
    } catch (BrokerException e) {
      absence = e.isDenied() ? new Absence(consumers, now, e) : null;
      throw e;
    }
    absence = counts.isEmpty() ? new Absence(consumers, now, null) : null;
    counts.forEach(
        (name, found) -> {
          if (found.mayHaveTimedOut()
              || (found.isBlank() && !inspector.confirmsEmpty(name, /* mayTake= */ true))) {
            throw RabbitErrors.leaderless(name);
          }
        });
    return counts.isEmpty()
        ? null
        : counts.values().stream().mapToLong(QueueStateEstimator.Counts::ready).sum();
  }
}
