package dev.turnout.shadowwriter.outcomes;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.regex.Pattern;

/** Reads the times that loggers write: ISO 8601, RFC 1123, PHP's, Go's, or a Unix time. */
final class LogTimeParser {
  static final long UNREADABLE = Long.MIN_VALUE;

  private static final DateTimeFormatter FORM =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .optionalEnd()
          .appendPattern("[ VV]['['VV']']")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final DateTimeFormatter PHP_LOG =
      DateTimeFormatter.ofPattern("dd-MMM-uuuu HH:mm:ss VV", Locale.US)
          .withResolverStyle(ResolverStyle.STRICT);
  private static final long YEAR_2001 = 978_307_200_000L;
  private static final long YEAR_2100 = 4_102_444_800_000L;
  private static final Pattern UNIX =
      Pattern.compile("\\d{9,19}(\\.\\d+)?|\\d\\.\\d+[eE]\\+?(9|1\\d)");
  private static final int SECONDS_END = "2027-01-01T00:00:00".length();

  private final ZoneId zone;
  private String lastSecond = "";
  private long lastSecondMillis = UNREADABLE;

  /** The zone is that of times that carry none. */
  LogTimeParser(ZoneId zone) {
    this.zone = zone;
  }

  static boolean isPlausible(long millis) {
    return millis >= YEAR_2001 && millis < YEAR_2100;
  }

  /** Epoch milliseconds, or {@link #UNREADABLE}. */
  long millis(String text) {
    if (text.indexOf('-') < 0 && UNIX.matcher(text).matches()) {
      long millis = unix(Double.parseDouble(text));
      // Such as 20270131140500, which is a date without its separators.
      return isPlausible(millis) ? millis : UNREADABLE;
    }
    // Neighbouring lines mostly differ in the fraction alone, and parsing is the slow part.
    int end = SECONDS_END;
    long fraction = 0;
    if (text.length() > end + 1 && (text.charAt(end) == '.' || text.charAt(end) == ',')) {
      int weight = 100;
      for (end++; end < text.length() && Character.isDigit(text.charAt(end)); end++) {
        fraction += (long) weight * Character.digit(text.charAt(end), 10);
        weight /= 10;
      }
    }
    String second = end > SECONDS_END ? text.substring(0, SECONDS_END) + text.substring(end) : text;
    if (!second.equals(lastSecond)) {
      lastSecondMillis = parse(second);
      lastSecond = second;
    }
    return lastSecondMillis == UNREADABLE ? UNREADABLE : lastSecondMillis + fraction;
  }

  private long parse(String second) {
    try {
      TemporalAccessor time = fields(second);
      ZoneId given = time.query(TemporalQueries.zone());
      return LocalDateTime.from(time)
          .atZone(given == null ? zone : given)
          .toInstant()
          .toEpochMilli();
    } catch (DateTimeException | ArithmeticException e) {
      return UNREADABLE;
    }
  }

  private static TemporalAccessor fields(String text) {
    if (text.matches("(\\p{Alpha}{3}, )?\\d\\d? \\p{Alpha}{3} .*")) {
      return DateTimeFormatter.RFC_1123_DATE_TIME.parse(text);
    } else if (text.matches("\\d\\d-\\p{Alpha}{3}-.*")) {
      return PHP_LOG.parse(text);
    }
    // Go writes slashes, or the zone's abbreviation after its offset.
    return FORM.parse(
        text.replaceFirst("^(\\d{4})/(\\d\\d)/", "$1-$2-")
            .replaceFirst("^(.{10}) ", "$1T")
            .replaceFirst(" ([+-][\\d:]+)( [A-Z]{3,5})?", "$1"));
  }

  /** Converts seconds, milli-, micro- or nanoseconds. Only one unit gives a plausible date. */
  private static long unix(double value) {
    double millis = value * 1000;
    while (millis >= 1e14) {
      millis /= 1000;
    }
    return Math.round(millis);
  }
}
