package dev.turnout.config;

import java.net.URI;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * When a route sends an alert, and where to. Null means not set in the file.
 *
 * @param webhook a secret
 * @param dlqDepth the most dead letters that a side may hold
 * @param dlqArrivals the most that may arrive on a side within {@code abort.window}
 * @param sourceAge the longest that a message may wait in the source
 */
public record AlertsConfig(
    @Nullable URI webhook,
    @Nullable Integer dlqDepth,
    @Nullable Integer dlqArrivals,
    Duration sourceAge) {

  @Override
  public String toString() {
    return "above "
        + dlqDepth
        + " dead letters or "
        + dlqArrivals
        + " arrivals, or "
        + sourceAge.toSeconds()
        + " s in the source";
  }
}
