package dev.turnout.comparator.report;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The data for a report's charts: each side's figures over time, in steps. */
public record Timeline(Instant from, Instant to, Map<String, List<Step>> sides) {
  /** {@code queueAgeSeconds} is the worst, and null when there was no reading. */
  public record Step(
      double seconds, long finished, long failed, @Nullable Double queueAgeSeconds) {}
}
