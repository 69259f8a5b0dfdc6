package dev.turnout.rows.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.config.Tolerance;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Decides whether two values mean the same. In case of doubt, they count as different. */
public final class Equality {
  private static final int UUID_BYTES = 16;
  private static final int UUID_CHARS = 36;

  private Equality() {}

  public static boolean equal(Value legacy, Value shadow, @Nullable Tolerance tolerance) {
    if (either(Value.Null.class, legacy, shadow)) {
      return legacy.equals(shadow);
    } else if (legacy instanceof Value.Text && legacy.equals(shadow)) {
      return true;
    } else if (either(Value.Array.class, legacy, shadow)) {
      return ArrayItems.equal(legacy, shadow, tolerance);
    } else if (either(Value.Span.class, legacy, shadow)) {
      return Intervals.equal(scalar(legacy), scalar(shadow), tolerance);
    } else if (legacy instanceof Value.Bits bits) {
      return BitStrings.equal(bits, scalar(shadow));
    } else if (shadow instanceof Value.Bits bits) {
      return BitStrings.equal(bits, scalar(legacy));
    } else if (either(Value.Binary.class, legacy, shadow)) {
      return Arrays.equals(bytes(legacy, shadow), bytes(shadow, legacy));
    } else if (either(Value.Json.class, legacy, shadow)) {
      return sameJson(ValueParser.json(legacy), ValueParser.json(shadow));
    } else if (isUuid(legacy) || isUuid(shadow)) {
      return Objects.equals(Uuids.of(legacy), Uuids.of(shadow));
    } else if (either(Value.Bool.class, legacy, shadow)) {
      return Objects.equals(ValueParser.truth(legacy), ValueParser.truth(shadow));
    }
    // Two texts such as "1.10" and "1.1" may be versions; a tolerance says that they are numbers.
    if (tolerance != null || either(Value.Num.class, legacy, shadow)) {
      BigDecimal one = ValueParser.number(legacy);
      BigDecimal other = ValueParser.number(shadow);
      if (one != null && other != null) {
        return sameNumber(one, other, tolerance);
      }
    }
    Value.Time one = ValueParser.time(legacy);
    Value.Time other = ValueParser.time(shadow);
    if (one != null && other != null) {
      return sameTime(one, other, tolerance);
    } else if (one != null || other != null) {
      return one != null
          ? ValueText.plain(shadow).equals(ValueParser.date(one))
          : ValueText.plain(legacy).equals(ValueParser.date(shadow));
    }
    return sameText(legacy, shadow);
  }

  private static boolean either(Class<? extends Value> kind, Value one, Value other) {
    return kind.isInstance(one) || kind.isInstance(other);
  }

  /** Without dashes, 32 hexadecimal digits may as well be a hash. */
  static boolean isUuid(Value value) {
    return value instanceof Value.Uuid
        || (value instanceof Value.Text text
            && text.text().length() == UUID_CHARS
            && Uuids.of(value) != null);
  }

  static Value scalar(Value value) {
    return value instanceof Value.Json json ? ExactJson.value(json.tree(), json.zone()) : value;
  }

  private static byte[] bytes(Value value, Value against) {
    if (value instanceof Value.Binary binary) {
      return binary.bytes();
    }
    String uuid = Uuids.of(value);
    if (uuid != null
        && against instanceof Value.Binary binary
        && binary.bytes().length == UUID_BYTES) {
      return HexFormat.of().parseHex(uuid.replace("-", ""));
    }
    return ValueText.plain(value).getBytes(UTF_8);
  }

  private static boolean sameText(Value one, Value other) {
    if (ValueText.plain(one).equals(ValueText.plain(other))) {
      return true;
    }
    JsonNode first = ValueParser.document(one);
    JsonNode second = ValueParser.document(other);
    return first != null && second != null && sameJson(first, second);
  }

  private static boolean sameJson(JsonNode one, JsonNode other) {
    return ExactJson.canonical(one).equals(ExactJson.canonical(other));
  }

  static boolean sameNumber(BigDecimal legacy, BigDecimal shadow, @Nullable Tolerance tolerance) {
    BigDecimal allowed = BigDecimal.ZERO;
    if (tolerance instanceof Tolerance.Amount amount) {
      allowed = amount.most();
    } else if (tolerance instanceof Tolerance.Relative relative) {
      allowed = legacy.abs().multiply(relative.fraction());
    }
    return legacy.subtract(shadow).abs().compareTo(allowed) <= 0;
  }

  private static boolean sameTime(Value.Time one, Value.Time other, @Nullable Tolerance tolerance) {
    if (one.at().equals(other.at())) {
      return true;
    }
    Value.Time coarse = one.digits() <= other.digits() ? one : other;
    Value.Time fine = one.digits() <= other.digits() ? other : one;
    for (Instant kept : List.of(coarse.at(), coarse.repeat())) {
      for (Instant exact : List.of(fine.at(), fine.repeat())) {
        if (tolerance instanceof Tolerance.Time time
            && Duration.between(kept, exact).abs().compareTo(time.most()) <= 0) {
          return true;
        }
        if (isStoredAs(exact, coarse.digits(), kept)) {
          return true;
        }
      }
    }
    return false;
  }

  /** MariaDB cuts the digits that a column has no room for; MySQL and PostgreSQL round them. */
  static boolean isStoredAs(Instant exact, int digits, Instant kept) {
    long unit = BigInteger.TEN.pow(ValueParser.EXACT - digits).longValue();
    long excess = exact.getLong(ChronoField.NANO_OF_SECOND) % unit;
    Instant cut = exact.minusNanos(excess);
    return kept.equals(cut) || (2 * excess >= unit && kept.equals(cut.plusNanos(unit)));
  }
}
