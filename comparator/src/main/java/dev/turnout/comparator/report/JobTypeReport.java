package dev.turnout.comparator.report;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One job type on one side.
 *
 * @param errorTypes attempts by their error type, the commonest first
 * @param dlqArrivals null where dead letters cannot be read without taking them
 * @param durationMs of attempts
 * @param queueWaitMs from routing to the start of the first attempt
 * @param means of the attempts that carry each field, such as {@code db_ms}
 */
public record JobTypeReport(
    long routed,
    long messages,
    long attempts,
    long success,
    long failed,
    long retries,
    Map<String, Long> errorTypes,
    @Nullable Long dlqArrivals,
    @Nullable Percentiles durationMs,
    @Nullable Percentiles queueWaitMs,
    Map<String, Double> means) {

  /** Rounded to three significant digits. */
  public record Percentiles(double p50, double p95, double p99, double max) {}
}
