package dev.turnout.router;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What a route is doing, and the problem in a sentence when there is one. */
public record RouteStatus(State state, @Nullable String problem) {
  /** The labels are stored, and appear in JSON. */
  public enum State {
    CONNECTING,
    CONSUMING,
    /** Taking nothing until the side that loses keys has finished their messages. */
    HANDING_OVER,
    /** Another router consumes this ordered route. */
    STANDING_BY,
    /** Connected, but fetching nothing until the broker or a destination accepts earlier sends. */
    HOLDING,
    /** Not connected, for a reason that needs an operator. The route keeps retrying anyway. */
    BLOCKED,
    STOPPED;

    public boolean isReady() {
      return this == CONSUMING || this == HANDING_OVER || this == STANDING_BY;
    }

    public String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }
}
