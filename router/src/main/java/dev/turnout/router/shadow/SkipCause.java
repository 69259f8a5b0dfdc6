package dev.turnout.router.shadow;

import java.util.Locale;

/** Why a copy was not made. */
public enum SkipCause {
  /** The shadow takes copies more slowly than they come. */
  LANE_FULL,
  /** The shadow queue is deeper than its limit. */
  SHADOW_DEEP,
  /** The shadow queue or the inert table did not confirm it. */
  SHADOW_FAILED,
  /** The router stopped first. */
  STOPPED;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
