package dev.turnout.rollout.control;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How long a condition has held, as a value that pure rules take and return.
 *
 * @param since null while the condition does not hold
 */
record Timer(@Nullable Instant since) {
  static final Timer STOPPED = new Timer(null);

  /** The time to pass to the rules. It is no date, so setting a clock cannot cut a wait short. */
  static Instant now() {
    return Instant.EPOCH.plusNanos(System.nanoTime());
  }

  Timer runWhile(boolean condition, Instant now) {
    return condition ? new Timer(since == null ? now : since) : STOPPED;
  }

  boolean isRunning() {
    return since != null;
  }

  boolean isOver(Duration limit, Instant now) {
    return since != null && !now.isBefore(since.plus(limit));
  }
}
