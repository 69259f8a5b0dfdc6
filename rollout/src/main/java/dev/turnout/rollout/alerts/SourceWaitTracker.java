package dev.turnout.rollout.alerts;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Estimates how long messages have waited in a source. If N messages waited at one observation,
 * some of them still wait until N more have been routed. For one thread.
 */
final class SourceWaitTracker {
  private static final int MOST_OBSERVATIONS = 1000;

  /**
   * @param clearedAt the count of routed messages at which all that waited then have gone
   */
  private record Observation(Instant at, long clearedAt) {}

  private final Deque<Observation> observations = new ArrayDeque<>();

  /** Adds an observation and returns the longest wait, or zero if all earlier messages are gone. */
  Duration after(Instant now, long waiting, long routed) {
    observations.removeIf(observation -> observation.clearedAt() <= routed);
    if (observations.isEmpty() || observations.getLast().clearedAt() < routed + waiting) {
      if (observations.size() == MOST_OBSERVATIONS) {
        observations.removeLast();
      }
      observations.add(new Observation(now, routed + waiting));
    }
    return Duration.between(observations.getFirst().at(), now);
  }

  void forget() {
    observations.clear();
  }
}
