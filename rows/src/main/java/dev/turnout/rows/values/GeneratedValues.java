package dev.turnout.rows.values;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Guesses whether each consumer generated its own value, as with ids, tokens and timestamps. Only
 * such columns are safe to suggest for {@code ignore}.
 */
public final class GeneratedValues {
  private static final Duration USUAL_LAG = Duration.ofMinutes(10);
  private static final BigDecimal LEAST_EPOCH_SECONDS = BigDecimal.valueOf(1_000_000_000);
  private static final int TURNS_IN_TWO_TOKENS = 8;
  private static final Pattern WORD_START = Pattern.compile("(?<=[a-z])(?=[A-Z])|[.-]");
  private static final Pattern ID_NAME =
      Pattern.compile("(^|_)(id|uuid|guid|ulid|token|nonce|salt|idempotency_key)$");
  private static final Pattern WRITING_NAME =
      Pattern.compile(
          "(^|_)((created|updated|modified|inserted|written|processed|sent)(_(at|on|time|ts))?"
              + "|timestamp|ts)$");
  private static final Pattern CREATION_NAME = Pattern.compile("(^|_)(created|inserted)");
  private static final Pattern UPDATE_NAME = Pattern.compile("(^|_)(updated|modified)");
  private static final Pattern TOKEN = Pattern.compile("[\\w+/=$-]{16,512}");
  private static final Pattern TURN = Pattern.compile("\\d(?=\\p{Alpha})|\\p{Alpha}(?=\\d)");

  private GeneratedValues() {}

  /** Guesses from the name alone, for a column that only one side has. */
  static boolean isLikely(String column) {
    return snakeCase(column).equals("id") || isTimeOfWriting(column);
  }

  /** Whether the name, such as {@code created_at}, suggests the time when a row was written. */
  public static boolean isTimeOfWriting(String column) {
    return WRITING_NAME.matcher(snakeCase(column)).find();
  }

  /** Whether a time of writing is, by its name, set again at every change. */
  public static boolean isTimeOfUpdate(String column) {
    return UPDATE_NAME.matcher(snakeCase(column)).find();
  }

  /** Whether a time of writing is, by its name, set only when the row is added. */
  public static boolean isTimeOfCreation(String column) {
    return CREATION_NAME.matcher(snakeCase(column)).find();
  }

  /** Whether the name suggests a key, whose numbers are no amounts. */
  public static boolean isIdName(String column) {
    return ID_NAME.matcher(snakeCase(column)).find();
  }

  static boolean areTimes(String column, Duration apart) {
    return apart.abs().compareTo(USUAL_LAG) < 0 || isTimeOfWriting(column);
  }

  static boolean areValues(String column, Value legacy, Value shadow) {
    if (Uuids.of(legacy) != null && Uuids.of(shadow) != null) {
      return true;
    }
    String name = snakeCase(column);
    String one = ValueText.plain(legacy);
    String other = ValueText.plain(shadow);
    if (ID_NAME.matcher(name).find()) {
      return !one.isEmpty() && !other.isEmpty();
    } else if (WRITING_NAME.matcher(name).find()) {
      return isEpoch(legacy) && isEpoch(shadow);
    }
    // Random text switches between letters and digits far more often than a code or an IBAN.
    return TOKEN.matcher(one).matches()
        && TOKEN.matcher(other).matches()
        && TURN.matcher(one + " " + other).results().count() >= TURNS_IN_TWO_TOKENS;
  }

  /** A column's name in snake case. */
  public static String snakeCase(String column) {
    return WORD_START.matcher(column).replaceAll("_").toLowerCase(Locale.ROOT);
  }

  private static boolean isEpoch(Value value) {
    BigDecimal number = ValueParser.anyNumber(value);
    return number != null && number.compareTo(LEAST_EPOCH_SECONDS) >= 0;
  }
}
