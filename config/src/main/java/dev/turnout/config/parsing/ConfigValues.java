package dev.turnout.config.parsing;

import static dev.turnout.connections.OptionValues.NUMBER;

import dev.turnout.config.Tolerance;
import dev.turnout.connections.OptionValues;
import java.math.BigDecimal;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses single values. Each parser throws {@link IllegalArgumentException} with the fix, worded to
 * follow the key's name. The message never repeats the value.
 */
public final class ConfigValues {
  private static final Pattern RATE = Pattern.compile(NUMBER + "\\h*(%?)");

  private ConfigValues() {}

  /** A duration as the file would have it, such as {@code 1h30m}. */
  public static String formatDuration(Duration duration) {
    return duration.toString().substring(2).toLowerCase(Locale.ROOT);
  }

  static Duration positiveDuration(String text) {
    return positive(OptionValues.duration(text));
  }

  static Duration retention(String text) {
    return positive(OptionValues.retention(text));
  }

  private static Duration positive(Duration duration) {
    if (duration.toMillis() == 0) {
      throw new IllegalArgumentException("is too short; use at least 1ms");
    }
    return duration;
  }

  /** A percentage as a fraction: 2% is 0.02. */
  static BigDecimal rate(String text) {
    Matcher rate = RATE.matcher(text);
    if (!rate.matches()) {
      throw new IllegalArgumentException("is not a rate; write it like 2% or 0.1%");
    }
    BigDecimal fraction = new BigDecimal(rate.group(1)).movePointLeft(2).stripTrailingZeros();
    if (rate.group(2).isEmpty() && fraction.signum() != 0) {
      throw new IllegalArgumentException(
          "is ambiguous without a percent sign; for two in a hundred, write 2%");
    }
    if (fraction.compareTo(BigDecimal.ONE) > 0) {
      throw new IllegalArgumentException("is out of range; use 0% to 100%");
    }
    return fraction;
  }

  static Tolerance tolerance(String text) {
    if (text.matches(NUMBER)) {
      return new Tolerance.Amount(new BigDecimal(text));
    }
    if (text.endsWith("%")) {
      return new Tolerance.Relative(rate(text));
    }
    if (text.matches(NUMBER + "\\h*[A-Za-z].*")) {
      return new Tolerance.Time(OptionValues.duration(text));
    }
    throw new IllegalArgumentException("is not a tolerance; write it like 0.01, 2s or 0.5%");
  }

  static ZoneId zone(String text) {
    try {
      return ZoneId.of(text.equalsIgnoreCase("utc") ? "UTC" : text);
    } catch (DateTimeException e) {
      throw new IllegalArgumentException(
          "is not a time zone; write it like UTC, Europe/Berlin or +02:00", e);
    }
  }

  static LocalTime timeOfDay(String text) {
    try {
      return LocalTime.parse(text, DateTimeFormatter.ofPattern("H:mm[:ss]"));
    } catch (DateTimeException e) {
      throw new IllegalArgumentException("is not a time of day; write it like 02:00 or 23:30", e);
    }
  }

  static URI webhook(String text) {
    String fix = "is not a web address; write https://host/path";
    URI uri;
    try {
      uri = URI.create(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(fix, e);
    }
    if (uri.getHost() == null || !text.matches("(?i)https?://.*")) {
      throw new IllegalArgumentException(fix);
    }
    return uri;
  }
}
