package dev.turnout.brokers;

import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Lets a live worker notice that it was pointed at a shadow queue. Where messages have headers,
 * each copy names that queue in one. Other brokers keep a mark beside the queue.
 */
public final class ShadowMark {
  public static final String HEADER = "x-turnout-shadow";

  private ShadowMark() {}

  /** For {@link Intake#shadowMark}. The header must name this queue, so a stray one is ignored. */
  public static @Nullable String inHeaders(List<Claim> claims, String queue) {
    return claims.stream().anyMatch(claim -> queue.equals(claim.message().header(HEADER)))
        ? "its messages with the header " + HEADER
        : null;
  }
}
