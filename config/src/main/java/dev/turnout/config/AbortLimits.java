package dev.turnout.config;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The limits that the candidate and the shadow are judged by. Null means not written. Rates are
 * fractions: 2% is 0.02.
 *
 * @param outcomeMismatch the fraction of messages that may end differently on legacy and the shadow
 * @param duration the longest that an attempt may take, by percentile
 * @param noConsumer how long messages may wait with no sign of a consumer
 * @param jobs limits that replace the route's for single job types, by their name in messages
 * @param ratio how many times legacy's failure rate the sequential tests tolerate
 * @param margin the failure rate that the promotion test tolerates on top of that
 * @param maturity how long after routing a message with no final outcome counts as missing
 */
public record AbortLimits(
    @Nullable BigDecimal errorRate,
    @Nullable Long dlqArrivals,
    @Nullable Duration queueAge,
    @Nullable BigDecimal rowMismatch,
    @Nullable BigDecimal effectMismatch,
    @Nullable BigDecimal outcomeMismatch,
    Map<BigDecimal, Duration> duration,
    @Nullable Duration noConsumer,
    Map<String, JobLimits> jobs,
    List<Invariant> invariants,
    double ratio,
    double margin,
    Duration window,
    Duration every,
    Duration maturity) {

  /** One job type's own limits. Any that it leaves out are taken from the route. */
  public record JobLimits(@Nullable BigDecimal errorRate, Map<BigDecimal, Duration> duration) {}

  public static final AbortLimits DEFAULT =
      new AbortLimits(
          null,
          null,
          null,
          null,
          null,
          null,
          Map.of(),
          null,
          Map.of(),
          List.of(),
          1.25,
          0.005,
          Duration.ofMinutes(15),
          Duration.ofSeconds(10),
          Duration.ofMinutes(5));
}
