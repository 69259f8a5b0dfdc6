package dev.turnout.connections;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses the values of {@link Options}. Each method throws {@link IllegalArgumentException} with
 * the fix, worded to follow the option's name. The message never repeats the value.
 */
public final class OptionValues {
  public static final String NUMBER = "(\\d{1,18}(?:\\.\\d{1,30})?|\\.\\d{1,30})";
  private static final Pattern DURATION_PART = Pattern.compile("\\h*" + NUMBER + "\\h*([a-z]+)");
  private static final Pattern CAPITAL_M = Pattern.compile("\\d\\h*M(?![A-Za-z])");
  private static final Duration LONGEST = Duration.ofDays(36_500);

  /** The text has two likely meanings. */
  public static final class Ambiguous extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private Ambiguous(String fix) {
      super(fix);
    }
  }

  private OptionValues() {}

  /** Reads {@code 500ms}, {@code 10s}, {@code 1h30m}, {@code 90d} and the like. */
  public static Duration duration(String text) {
    String lower = text.strip().toLowerCase(Locale.ROOT);
    if (lower.equals("0")) {
      return Duration.ZERO;
    }
    BigDecimal millis = BigDecimal.ZERO;
    Matcher part = DURATION_PART.matcher(lower);
    int end = 0;
    do {
      if (!part.region(end, lower.length()).lookingAt()) {
        throw notADuration();
      }
      millis = millis.add(new BigDecimal(part.group(1)).multiply(unitMillis(part.group(2))));
      end = part.end();
    } while (end < lower.length());
    if (CAPITAL_M.matcher(text).find()) {
      throw minutesOrMonths();
    }
    if (millis.compareTo(BigDecimal.valueOf(LONGEST.toMillis())) > 0) {
      throw new IllegalArgumentException("is too long; use at most " + LONGEST.toDays() + "d");
    }
    return Duration.ofMillis(millis.longValue())
        .plusNanos(millis.remainder(BigDecimal.ONE).movePointRight(6).longValue());
  }

  /** Parses a retention period. A bare "m" is refused: if it meant months, data would be lost. */
  public static Duration retention(String text) {
    if (text.strip().matches(NUMBER + "\\h*m")) {
      throw minutesOrMonths();
    }
    return duration(text);
  }

  private static Ambiguous minutesOrMonths() {
    return new Ambiguous(
        "could mean minutes or months; write minutes like 3min, and months in days, like 90d");
  }

  private static BigDecimal unitMillis(String unit) {
    return BigDecimal.valueOf(
        switch (unit) {
          case "ms" -> 1;
          case "s", "sec", "secs", "second", "seconds" -> 1000;
          case "m", "min", "mins", "minute", "minutes" -> 60_000;
          case "h", "hr", "hrs", "hour", "hours" -> 3_600_000;
          case "d", "day", "days" -> 86_400_000;
          case "w", "week", "weeks" -> 604_800_000;
          default -> throw notADuration();
        });
  }

  private static IllegalArgumentException notADuration() {
    return new IllegalArgumentException(
        "is not a duration; write a number and a unit, like 500ms, 10s, 5m, 24h or 7d");
  }

  public static int integer(String text, int least, int most) {
    if (text.matches("[-+]?(\\d{1,18}|\\d{1,3}(_\\d{3}){1,5})")) {
      long value = Long.parseLong(text.replace("_", ""));
      if (value >= least && value <= most) {
        return (int) value;
      }
    }
    throw new IllegalArgumentException("must be a whole number from " + least + " to " + most);
  }

  public static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("must be true or false");
    };
  }

  public static <E extends Enum<E>> E choice(String text, Class<E> type) {
    Map<String, E> choices = new LinkedHashMap<>();
    for (E constant : type.getEnumConstants()) {
      choices.put(constant.name().toLowerCase(Locale.ROOT).replace('_', '-'), constant);
    }
    E chosen = choices.get(text.toLowerCase(Locale.ROOT));
    if (chosen == null) {
      throw new IllegalArgumentException("must be one of " + String.join(", ", choices.keySet()));
    }
    return chosen;
  }
}
