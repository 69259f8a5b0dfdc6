package dev.turnout.brokers.rabbitmq;

import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a queue's retries wait, until they expire back into it. A message expires only at the front
 * of its queue, so there is one queue for each order of delay, and none waits much too long.
 */
final class WaitQueues {
  private static final List<Duration> LONGEST_DELAYS =
      Stream.of(1, 10, 100).map(Duration::ofSeconds).toList();

  /** Asking for a queue that is missing leaves a line in the broker's log. */
  private static final Duration ABSENCE_KEPT = Duration.ofMinutes(1);

  private final String queue;
  private final List<String> names;
  private @Nullable Absence absence;

  private record Absence(int consumers, long nanos) {}

  WaitQueues(String queue) {
    this.queue = queue;
    List<String> all =
        Stream.concat(
                LONGEST_DELAYS.stream().map(delay -> delay.toSeconds() + "s"), Stream.of("long"))
            .map(suffix -> queue + ".retry." + suffix)
            .toList();
    names = all.stream().allMatch(Property::isShort) ? all : List.of();
  }

  String forDelay(Duration delay) {
    return names.get(
        (int) LONGEST_DELAYS.stream().filter(longest -> delay.compareTo(longest) > 0).count());
  }

  /**
   * Quorum queues, since only they keep an expired message until its own queue has confirmed it.
   */
  void declare(Link link) throws IOException {
    Declaration declaration =
        new Declaration(
            true,
            false,
            Map.of(
                Declaration.TYPE,
                "quorum",
                Declaration.DEAD_LETTER_EXCHANGE,
                "",
                Declaration.DEAD_LETTER_KEY,
                queue,
                "x-dead-letter-strategy",
                "at-least-once",
                "x-overflow",
                "reject-publish"));
    for (String name : names) {
      declaration.declare(link, name);
    }
  }

  boolean arePossible() {
    return !names.isEmpty();
  }

  /** The depths of those that exist. Workers declare them in order, so the first gap ends them. */
  Map<String, Gauge.Counts> count(Inspector inspector) {
    Map<String, Gauge.Counts> counts = new LinkedHashMap<>();
    for (String name : names) {
      try {
        counts.put(name, inspector.measure(name));
      } catch (IOException e) {
        Reply reply = Reply.in(e);
        if (reply.isMissing() || reply.isForbidden()) {
          break;
        }
        throw Failures.during("look at queue " + name, e);
      }
    }
    return counts;
  }

  /**
   * Null when there are no such queues.
   *
   * @param consumers of the queue itself. A worker declares these queues and then adds to that
   *     number
   */
  synchronized @Nullable Long waiting(Inspector inspector, int consumers) {
    long now = System.nanoTime();
    if (absence != null
        && absence.consumers() == consumers
        && now - absence.nanos() < ABSENCE_KEPT.toNanos()) {
      return null;
    }
    Map<String, Gauge.Counts> counts = count(inspector);
    absence = counts.isEmpty() ? new Absence(consumers, now) : null;
    counts.forEach(
        (name, found) -> {
          if (found.mayHaveTimedOut() || (found.isBlank() && !inspector.confirmsEmpty(name))) {
            throw Failures.leaderless(name);
          }
        });
    return counts.isEmpty() ? null : counts.values().stream().mapToLong(Gauge.Counts::ready).sum();
  }
}
