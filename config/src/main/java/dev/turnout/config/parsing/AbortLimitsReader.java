package dev.turnout.config.parsing;

import static dev.turnout.config.AbortLimits.DEFAULT;

import dev.turnout.config.AbortLimits;
import dev.turnout.config.AbortLimits.JobLimits;
import dev.turnout.config.Invariant;
import dev.turnout.config.RowsConfig;
import dev.turnout.connections.Database;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a route's {@code abort} section. */
final class AbortLimitsReader {
  private static final Duration INVARIANT_TIMEOUT = Duration.ofMinutes(1);
  private static final Pattern PERCENTILE = Pattern.compile("[pP]([5-9]\\d(?:\\.\\d{1,2})?)");

  private AbortLimitsReader() {}

  static AbortLimits read(ConfigSection abort, List<RowsConfig> rows) {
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
        invariants(abort.section("invariants"), rows),
        abort.value("ratio", AbortLimitsReader::ratio).orElse(DEFAULT.ratio()),
        abort.value("margin", AbortLimitsReader::margin).orElse(DEFAULT.margin()),
        abort.value("window", ConfigValues::positiveDuration).orElse(DEFAULT.window()),
        abort.value("every", ConfigValues::positiveDuration).orElse(DEFAULT.every()),
        abort.duration("maturity").orElse(DEFAULT.maturity()));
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

  private static List<Invariant> invariants(ConfigSection section, List<RowsConfig> rows) {
    return section.safeNames().stream().map(name -> invariant(name, section, rows)).toList();
  }

  private static Invariant invariant(String name, ConfigSection invariants, List<RowsConfig> rows) {
    if (!invariants.isSection(name)) {
      throw invariants.wrong(name, "needs a query; write it like '" + name + ": {query: SQL}'");
    }
    ConfigSection section = invariants.section(name);
    return new Invariant(
        name,
        section.database("database").orElseGet(() -> liveDatabase(section, rows)),
        section.required("query", "SELECT id FROM accounts WHERE due < 0"),
        section.text("route_key").orElse(null),
        section.value("timeout", ConfigValues::positiveDuration).orElse(INVARIANT_TIMEOUT));
  }

  /** The default database is the live sides' one, since an invariant checks real writes. */
  private static Database liveDatabase(ConfigSection invariant, List<RowsConfig> rows) {
    List<Database> databases =
        rows.stream()
            .flatMap(comparison -> Stream.of(comparison.legacy(), comparison.candidate()))
            .map(RowsConfig.Rows::database)
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (databases.size() != 1) {
      throw invariant.missing("database", "postgresql://app@db/shop");
    }
    return databases.get(0);
  }
}
