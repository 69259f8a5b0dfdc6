package dev.turnout.brokers;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Tells a live worker that it has been given a shadow's queue. Where messages have headers, each
 * copy names that queue in one. Other brokers keep a mark beside the queue.
 */
public final class ShadowMark {
  public static final String HEADER = "x-turnout-shadow";

  private ShadowMark() {}

  /** As {@link Intake#shadowMark}. The name is compared, so that a stray header stops no worker. */
  public static @Nullable String inHeaders(List<Claim> claims, String queue) {
    return claims.stream().anyMatch(claim -> queue.equals(claim.message().header(HEADER)))
        ? "its messages with the header " + HEADER
        : null;
  }
}
