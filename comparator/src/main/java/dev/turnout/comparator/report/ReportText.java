package dev.turnout.comparator.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Formats numbers, durations and names for the sentences and tables of reports. */
public final class ReportText {
  public static final String UNKNOWN = "unknown";
  private static final MathContext THREE_DIGITS = new MathContext(3);

  private static final int LISTED = 8;

  private ReportText() {}

  public static String number(@Nullable Long number) {
    return number == null ? UNKNOWN : String.format(Locale.ROOT, "%,d", number);
  }

  /** Such as {@code 1 message} or {@code 2,000 messages}. */
  public static String count(long number, String noun) {
    return number(number) + " " + noun + (number == 1 ? "" : "s");
  }

  /** Never rounds a fraction below 1 up to 100%. */
  public static String percent(@Nullable Double fraction) {
    if (fraction == null) {
      return UNKNOWN;
    }
    return (fraction < 1 && fraction > 0.999 ? "99.9" : rounded(fraction * 100)) + "%";
  }

  /** A share, which is a percentage already. */
  public static String share(BigDecimal percent) {
    return percent.stripTrailingZeros().toPlainString() + "%";
  }

  /** The highest rate that so many comparisons could all have missed, at 95% confidence. */
  public static String ruledOut(double compared) {
    return percent(1 - Math.pow(0.05, 1 / compared));
  }

  /** A percentage for the configuration file, rounded up to one significant digit. */
  public static String percentAbove(double fraction) {
    BigDecimal percent = BigDecimal.valueOf(Math.min(100, 100 * fraction)).round(THREE_DIGITS);
    return percent.round(new MathContext(1, RoundingMode.UP)).stripTrailingZeros().toPlainString()
        + "%";
  }

  /** Quotes a name for the configuration file, where YAML needs that. */
  public static String yaml(String name) {
    return name.matches("\\p{L}[\\w.]*") ? name : "'" + name.replace("'", "''") + "'";
  }

  /** Lists the first few items, and says how many more there are. */
  public static String some(List<String> all) {
    return all.stream().limit(LISTED).collect(Collectors.joining(", "))
        + (all.size() > LISTED ? " and " + (all.size() - LISTED) + " more" : "");
  }

  public static String millis(double millis) {
    if (millis < 1000) {
      return rounded(millis) + " ms";
    }
    if (millis < 120_000) {
      return rounded(millis / 1000) + " s";
    }
    return millis < 7_200_000
        ? rounded(millis / 60_000) + " min"
        : rounded(millis / 3_600_000) + " h";
  }

  public static String duration(Duration duration) {
    return millis((double) duration.toMillis());
  }

  public static String zone(ZoneId zone) {
    return zone.getId().equals("Z") ? "UTC" : zone.getId();
  }

  public static String bytes(double bytes) {
    return bytes < 1 << 20 ? rounded(bytes / 1024) + " KiB" : rounded(bytes / (1 << 20)) + " MiB";
  }

  public static String rounded(double value) {
    return BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros().toPlainString();
  }

  /** Null when there is nothing to divide by. */
  public static @Nullable Double rate(long part, long whole) {
    return whole == 0 ? null : (double) part / whole;
  }
}
