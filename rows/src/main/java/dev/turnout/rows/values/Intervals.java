package dev.turnout.rows.values;

import dev.turnout.config.Tolerance;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and compares intervals and times of day, as databases and languages print them. */
public final class Intervals {
  private static final BigDecimal MINUTE = BigDecimal.valueOf(60);
  private static final BigDecimal HOUR = BigDecimal.valueOf(3600);
  private static final BigDecimal DAY = BigDecimal.valueOf(86_400);
  private static final BigDecimal WEEK = BigDecimal.valueOf(7 * 86_400);
  private static final List<BigDecimal> UNITS = List.of(WEEK, DAY, HOUR, MINUTE, BigDecimal.ONE);
  private static final int FIRST_UNIT_GROUP = 4;
  private static final int CLOCK_GROUP = 9;

  // Both have these groups: a sign, years, months, and one for each of the units.
  private static final Pattern ISO =
      pattern("(-)?P(?=.*\\d)(?:#Y)?(?:#M)?(?:#W)?(?:#D)?(?:T(?:~H)?(?:~M)?(?:~S)?)?");
  private static final Pattern WORDS =
      pattern(
          "(?=.*\\d)()(?:# years?,? ?)?(?:# mon(?:th)?s?,? ?)?(?:# weeks?,? ?)?(?:# days?,? ?)?"
              + "(?:~ hours?,? ?)?(?:~ min(?:ute)?s?,? ?)?(?:~ sec(?:ond)?s?)?"
              + "(?:([-+])?(\\d{1,12}):([0-5]\\d)(?::([0-5]\\d(?:\\.\\d{1,9})?))?)?");

  private Intervals() {}

  /** Null when the value is no interval. A number counts as seconds, and a day as 24 hours. */
  public static Value.@Nullable Span of(Value value) {
    if (value instanceof Value.Span span) {
      return span;
    }
    BigDecimal seconds = ValueParser.number(value);
    if (seconds != null) {
      return new Value.Span(0, seconds);
    }
    return value instanceof Value.Text text ? parse(text.text()) : null;
  }

  static boolean equal(Value legacy, Value shadow, @Nullable Tolerance tolerance) {
    Value.Span one = of(legacy);
    Value.Span other = of(shadow);
    Tolerance inSeconds =
        tolerance instanceof Tolerance.Time time
            ? new Tolerance.Amount(BigDecimal.valueOf(time.most().toMillis(), 3))
            : tolerance;
    return one != null
        && other != null
        && one.months() == other.months()
        && Equality.sameNumber(one.seconds(), other.seconds(), inSeconds);
  }

  /** Such as {@code 26:00:00.5}, which is also how a time of day is written. */
  static String spell(Value.Span span) {
    BigDecimal seconds = span.seconds().abs();
    BigInteger hours = seconds.divideToIntegralValue(HOUR).toBigInteger();
    int rest = seconds.remainder(HOUR).intValue();
    BigDecimal fraction = seconds.remainder(BigDecimal.ONE).stripTrailingZeros();
    return String.format(
        Locale.ROOT,
        "%s%s%02d:%02d:%02d%s",
        span.months() == 0 ? "" : span.months() + " months ",
        span.seconds().signum() < 0 ? "-" : "",
        hours,
        rest / 60,
        rest % 60,
        fraction.toPlainString().substring(1));
  }

  private static Value.@Nullable Span parse(String text) {
    Matcher parts = (text.indexOf('P') >= 0 ? ISO : WORDS).matcher(text);
    if (!parts.matches()) {
      return null;
    }
    long months = 12 * part(parts, 2).longValue() + part(parts, 3).longValue();
    BigDecimal seconds = parts.groupCount() < CLOCK_GROUP ? BigDecimal.ZERO : clock(parts);
    for (int unit = 0; unit < UNITS.size(); unit++) {
      seconds = seconds.add(part(parts, FIRST_UNIT_GROUP + unit).multiply(UNITS.get(unit)));
    }
    return "-".equals(parts.group(1))
        ? new Value.Span(-months, seconds.negate())
        : new Value.Span(months, seconds);
  }

  private static BigDecimal clock(Matcher parts) {
    BigDecimal seconds =
        part(parts, CLOCK_GROUP + 1)
            .multiply(HOUR)
            .add(part(parts, CLOCK_GROUP + 2).multiply(MINUTE))
            .add(part(parts, CLOCK_GROUP + 3));
    return "-".equals(parts.group(CLOCK_GROUP)) ? seconds.negate() : seconds;
  }

  private static BigDecimal part(Matcher parts, int group) {
    return parts.group(group) == null ? BigDecimal.ZERO : new BigDecimal(parts.group(group));
  }

  /** In the form, # stands for a whole number and ~ for one that may have a fraction. */
  private static Pattern pattern(String form) {
    return Pattern.compile(
        form.replace("#", "([-+]?\\d{1,12})").replace("~", "([-+]?\\d{1,15}(?:\\.\\d{1,9})?)"));
  }
}
