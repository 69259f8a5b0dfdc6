package dev.turnout.router;

import dev.turnout.config.Split;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What a route is told to do.
 *
 * @param waiting what a waiting route reports, when the reason is known
 * @param handover when the handover began that a pause is for, once it has
 */
public record Course(
    Split split, Mode mode, @Nullable RouteStatus waiting, @Nullable Instant handover) {
  /** Only a route that is routing takes messages. */
  public enum Mode {
    ROUTE,
    /** Finishes what is in hand as it was chosen. */
    PAUSE,
    /** Finishes legacy's part of what is in hand, and keeps the candidate's for later. */
    PAUSE_CANDIDATE,
    /** Does not consume, because another router does. */
    STAND_BY,
    /** Does not consume, because the split is not known. */
    WAIT;

    boolean pauses() {
      return this == PAUSE || this == PAUSE_CANDIDATE;
    }

    boolean consumes() {
      return this != STAND_BY && this != WAIT;
    }
  }

  public static Course routing(Split split) {
    return new Course(split, Mode.ROUTE, null, null);
  }
}
