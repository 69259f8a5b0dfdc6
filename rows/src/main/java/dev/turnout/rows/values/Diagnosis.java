package dev.turnout.rows.values;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.parsing.ConfigValues;
import dev.turnout.rows.DifferenceCause;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Why two unequal values differ.
 *
 * @param offset how much later the shadow's time is; null for other values
 * @param generated the values look like ids, tokens or times of writing
 */
public record Diagnosis(
    DifferenceCause cause, String detail, @Nullable Duration offset, boolean generated) {
  private static final long ZONE_STEP_SECONDS = 15 * 60;
  private static final long WIDEST_ZONE_GAP_SECONDS = 26 * 3600;
  private static final long LAG_SECONDS = 2;
  private static final Pattern SPACE = Pattern.compile("[\\s\\h]+");
  private static final Pattern ID = Pattern.compile("(?i:(^|_)(id|no|number))$|[a-z]Id$");

  public static Diagnosis of(String column, Value legacy, Value shadow) {
    if (!(legacy instanceof Value.Null || shadow instanceof Value.Null)
        && (HashedValue.in(legacy) != null || HashedValue.in(shadow) != null)) {
      return of(DifferenceCause.VALUE, "their hashes differ");
    }
    Diagnosis found = explain(column, legacy, shadow);
    boolean generated =
        switch (found.cause) {
          case TIME -> GeneratedValues.areTimes(column, requireNonNull(found.offset));
          // Generated ids or times can differ only in the last digit, which looks like rounding.
          case VALUE, ROUNDING -> GeneratedValues.areValues(column, legacy, shadow);
          default -> false;
        };
    return new Diagnosis(found.cause, found.detail, found.offset, generated);
  }

  private static Diagnosis explain(String column, Value legacy, Value shadow) {
    if (legacy instanceof Value.Null || shadow instanceof Value.Null) {
      boolean legacyNull = legacy instanceof Value.Null;
      boolean empty =
          Set.of("", "[]", "{}").contains(ValueText.plain(legacyNull ? shadow : legacy));
      return of(
          empty ? DifferenceCause.NULL_AGAINST_EMPTY : DifferenceCause.NULL_AGAINST_VALUE,
          (legacyNull ? "legacy" : "shadow") + " is null");
    }
    Value.Time legacyTime = ValueParser.time(legacy);
    Value.Time shadowTime = ValueParser.time(shadow);
    if (legacyTime != null && shadowTime != null) {
      return times(legacyTime.at(), shadowTime.at());
    }
    BigDecimal legacyNumber = ValueParser.anyNumber(legacy);
    BigDecimal shadowNumber = ValueParser.anyNumber(shadow);
    if (legacyNumber != null && shadowNumber != null) {
      Diagnosis numeric = numbers(column, legacyNumber, shadowNumber);
      if (numeric.cause() != DifferenceCause.VALUE || !(legacy instanceof Value.Text)) {
        return numeric;
      }
    }
    return isText(legacy) && isText(shadow)
        ? texts(ValueText.plain(legacy), ValueText.plain(shadow))
        : of(DifferenceCause.VALUE, "");
  }

  public static Diagnosis missing(String column, boolean inLegacy) {
    String detail = "only " + (inLegacy ? "the shadow" : "legacy") + " has it";
    return new Diagnosis(
        DifferenceCause.MISSING_COLUMN, detail, null, GeneratedValues.isLikely(column));
  }

  public static Diagnosis reusedKey(boolean byLegacy) {
    return of(DifferenceCause.REUSED_KEY, (byLegacy ? "legacy" : "shadow") + " used it twice");
  }

  public static Diagnosis offset(Duration offset) {
    return new Diagnosis(
        DifferenceCause.TIME_OFFSET,
        "shadow is "
            + ConfigValues.formatDuration(offset.abs())
            + (offset.isNegative() ? " earlier" : " later"),
        offset,
        false);
  }

  public static Diagnosis of(DifferenceCause cause, String detail) {
    return new Diagnosis(cause, detail, null, false);
  }

  private static boolean isText(Value value) {
    return value instanceof Value.Text || value instanceof Value.Binary;
  }

  private static Diagnosis times(Instant legacy, Instant shadow) {
    for (int digits = 0; digits < ValueParser.EXACT; digits += 3) {
      if (Equality.isStoredAs(legacy, digits, shadow)) {
        return of(DifferenceCause.TIME_PRECISION, "shadow has fewer digits");
      } else if (Equality.isStoredAs(shadow, digits, legacy)) {
        return of(DifferenceCause.TIME_PRECISION, "legacy has fewer digits");
      }
    }
    Duration offset = Duration.between(legacy, shadow);
    long seconds = offset.toSeconds();
    long zoneGap = Math.round((double) seconds / ZONE_STEP_SECONDS) * ZONE_STEP_SECONDS;
    // The two consumers rarely read the clock in the same second.
    return zoneGap != 0
            && Math.abs(zoneGap) <= WIDEST_ZONE_GAP_SECONDS
            && Math.abs(seconds - zoneGap) <= LAG_SECONDS
        ? offset(Duration.ofSeconds(zoneGap))
        : new Diagnosis(DifferenceCause.TIME, "", offset, false);
  }

  private static Diagnosis numbers(String column, BigDecimal legacy, BigDecimal shadow) {
    if (legacy.compareTo(shadow) == 0) {
      return of(DifferenceCause.NUMBER_FORMAT, "");
    }
    if (ID.matcher(column).find()) {
      return of(DifferenceCause.VALUE, "");
    }
    BigDecimal one = legacy.stripTrailingZeros();
    BigDecimal other = shadow.stripTrailingZeros();
    int power = one.scale() - other.scale();
    if (one.unscaledValue().equals(other.unscaledValue())
        && (Math.abs(power) == 2 || Math.abs(power) == 3)) {
      String factor = BigInteger.TEN.pow(Math.abs(power)).toString();
      return of(
          DifferenceCause.SCALE,
          "shadow is " + factor + " times " + (power > 0 ? "larger" : "smaller"));
    }
    BigDecimal gap = one.subtract(other).abs();
    int coarser = Math.max(0, Math.min(one.scale(), other.scale()));
    int finer = Math.max(0, Math.max(legacy.scale(), shadow.scale()));
    boolean fewerDigits = gap.compareTo(BigDecimal.ONE.movePointLeft(coarser)) < 0;
    // Rounding modes differ by one in the last digit, of a decimal or of whole cents.
    boolean lastDigit =
        gap.compareTo(BigDecimal.ONE.movePointLeft(finer)) == 0
            && (finer > 1 || one.abs().compareTo(BigDecimal.valueOf(100)) >= 0);
    return of(fewerDigits || lastDigit ? DifferenceCause.ROUNDING : DifferenceCause.VALUE, "");
  }

  private static Diagnosis texts(String legacy, String shadow) {
    if (legacy.equalsIgnoreCase(shadow)) {
      return of(DifferenceCause.CASE_OR_WHITESPACE, "case");
    }
    String one = SPACE.matcher(legacy).replaceAll("");
    String other = SPACE.matcher(shadow).replaceAll("");
    if (one.equalsIgnoreCase(other)) {
      return of(DifferenceCause.CASE_OR_WHITESPACE, one.equals(other) ? "whitespace" : "both");
    }
    if (!shadow.isEmpty() && legacy.startsWith(shadow)) {
      return of(DifferenceCause.TRUNCATION, "shadow is cut short");
    }
    return !legacy.isEmpty() && shadow.startsWith(legacy)
        ? of(DifferenceCause.TRUNCATION, "legacy is cut short")
        : of(DifferenceCause.VALUE, "");
  }
}
