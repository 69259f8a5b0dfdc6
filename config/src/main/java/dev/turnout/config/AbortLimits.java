package dev.turnout.config;

import dev.turnout.config.parsing.ConfigSection;
import dev.turnout.config.parsing.ConfigValues;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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

  private static final Pattern PERCENTILE = Pattern.compile("[pP]([5-9]\\d(?:\\.\\d{1,2})?)");

  public static AbortLimits read(ConfigSection abort, List<RowsConfig> rows) {
    return new AbortLimits(
        errorRate(abort),
        abort.integer("dlq_arrivals", 0, Integer.MAX_VALUE).map(Long::valueOf).orElse(null),
        abort.value("queue_age", ConfigValues::positiveDuration).orElse(null),
        abort.value("row_mismatch", ConfigValues::rate).orElse(null),
        abort.value("effect_mismatch", ConfigValues::rate).orElse(null),
        abort.value("outcome_mismatch", ConfigValues::rate).orElse(null),
        duration(abort),
        abort.value("no_consumer", ConfigValues::positiveDuration).orElse(null),
        jobs(abort),
        Invariant.read(abort.section("invariants"), rows),
        abort.value("ratio", AbortLimits::ratio).orElse(DEFAULT.ratio),
        abort.value("margin", AbortLimits::margin).orElse(DEFAULT.margin),
        abort.value("window", ConfigValues::positiveDuration).orElse(DEFAULT.window),
        abort.value("every", ConfigValues::positiveDuration).orElse(DEFAULT.every),
        abort.duration("maturity").orElse(DEFAULT.maturity));
  }

  private static @Nullable BigDecimal errorRate(ConfigSection limits) {
    return limits.value("error_rate", ConfigValues::rate).orElse(null);
  }

  private static Map<BigDecimal, Duration> duration(ConfigSection limits) {
    if (limits.has("duration") && !limits.isSection("duration")) {
      throw limits.wrong("duration", "needs a percentile; write it like 'duration: {p95: 2s}'");
    }
    ConfigSection percentiles = limits.section("duration");
    Map<BigDecimal, Duration> longest = new TreeMap<>();
    for (String name : percentiles.names()) {
      Matcher percentile = PERCENTILE.matcher(name);
      if (!percentile.matches()) {
        throw percentiles.wrong(name, "is not a percentile; use p50 to p99.99, like 'p95: 2s'");
      }
      Duration most = percentiles.value(name, ConfigValues::positiveDuration).orElseThrow();
      if (longest.put(new BigDecimal(percentile.group(1)), most) != null) {
        throw percentiles.wrong(name, "names a percentile twice; keep one of them");
      }
    }
    return Collections.unmodifiableMap(longest);
  }

  private static Map<String, JobLimits> jobs(ConfigSection abort) {
    ConfigSection types = abort.section("jobs");
    Map<String, JobLimits> jobs = new LinkedHashMap<>();
    for (String type : types.names()) {
      ConfigSection own = types.section(type);
      JobLimits limits = new JobLimits(errorRate(own), duration(own));
      if (limits.errorRate() == null && limits.duration().isEmpty()) {
        throw types.wrong(type, "sets no limit; give it 'error_rate' or 'duration'");
      }
      jobs.put(type, limits);
    }
    return Collections.unmodifiableMap(jobs);
  }

  private static double ratio(String text) {
    if (!text.matches("[1-9]\\d?(\\.\\d{1,6})?")) {
      throw new IllegalArgumentException("is not a ratio; use 1 to 99, like 1.25");
    }
    return Double.parseDouble(text);
  }

  private static double margin(String text) {
    double margin = ConfigValues.rate(text).doubleValue();
    if (margin <= 0 || margin > 0.5) {
      throw new IllegalArgumentException("is out of range; use more than 0% and at most 50%");
    }
    return margin;
  }
}
