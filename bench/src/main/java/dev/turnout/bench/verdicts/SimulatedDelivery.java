package dev.turnout.bench.verdicts;

import org.jspecify.annotations.Nullable;

/**
 * One message on one side.
 *
 * @param sound what it would have been without the fault; null where the fault is not present
 */
record SimulatedDelivery(Work work, @Nullable Sound sound) {
  record Sound(ComparableResult conduct, double duration, boolean deadLettered, long reportedAt) {
    static Sound of(Work work) {
      return new Sound(work.conduct(), work.duration, work.deadLettered, work.reportedAt());
    }
  }

  /** Whether the fault changed its result, its rows or its effects. */
  boolean isWrong() {
    return sound != null && !sound.conduct().equals(work.conduct());
  }
}
