package dev.turnout.router;

import dev.turnout.config.Split;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the rollout tells a route to do: which split to use, and whether to take messages.
 *
 * @param waiting the status to report while it waits or pauses, in place of the mode's own
 * @param handover when the handover that the route pauses for began; null until it has
 */
public record RouteDirective(
    Split split, Mode mode, @Nullable RouteStatus waiting, @Nullable Instant handover) {
  /** Only a route that is routing takes messages. */
  public enum Mode {
    ROUTE,
    /** Fetches nothing, and sends the fetched messages to the sides already chosen for them. */
    PAUSE,
    /** Fetches nothing, sends legacy its fetched messages, and holds the candidate's back. */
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

  public static RouteDirective routing(Split split) {
    return new RouteDirective(split, Mode.ROUTE, null, null);
  }
}
