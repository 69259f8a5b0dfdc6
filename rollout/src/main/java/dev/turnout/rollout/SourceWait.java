package dev.turnout.rollout;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Estimates how long messages have waited in a source. If N messages waited at one observation,
 * some of them still wait until N more have been routed. For one thread.
 */
final class SourceWait {
  private static final int MOST_LOOKS = 1000;

  /**
   * @param clearedAt the count of routed messages at which all that waited then have gone
   */
  private record Look(Instant at, long clearedAt) {}

  private final Deque<Look> looks = new ArrayDeque<>();

  /** Adds an observation and returns the longest wait, or zero if all earlier messages are gone. */
  Duration after(Instant now, long waiting, long routed) {
    looks.removeIf(look -> look.clearedAt() <= routed);
    if (looks.isEmpty() || looks.getLast().clearedAt() < routed + waiting) {
      if (looks.size() == MOST_LOOKS) {
        looks.removeLast();
      }
      looks.add(new Look(now, routed + waiting));
    }
    return Duration.between(looks.getFirst().at(), now);
  }

  void forget() {
    looks.clear();
  }
}
