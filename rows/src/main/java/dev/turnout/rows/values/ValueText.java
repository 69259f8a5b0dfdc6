package dev.turnout.rows.values;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.rows.ShownValue;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.HexFormat;

/** Turns a value into text, for hashing and for showing. */
public final class ValueText {
  private ValueText() {}

  /** The normalized text of a value, which is the same for 1001, 1001.0 and "1001". */
  public static String plain(Value value) {
    if (value instanceof Value.Text text) {
      return text.text();
    } else if (value instanceof Value.Num num) {
      BigDecimal number = num.number();
      return (number.scale() > 0 ? number.stripTrailingZeros() : number).toPlainString();
    } else if (value instanceof Value.Bool bool) {
      return bool.truth() ? "1" : "0";
    } else if (value instanceof Value.Time time) {
      return time.at().toString();
    } else if (value instanceof Value.Json json) {
      return ExactJson.canonical(json.tree());
    } else if (value instanceof Value.Array array) {
      return ExactJson.canonical(array.tree());
    } else if (value instanceof Value.Span span) {
      return Intervals.spell(span);
    } else if (value instanceof Value.Bits bits) {
      return BitStrings.number(bits).toString();
    } else if (value instanceof Value.Uuid uuid) {
      return uuid.text();
    } else if (value instanceof Value.Binary binary) {
      String text = new String(binary.bytes(), UTF_8);
      return Arrays.equals(text.getBytes(UTF_8), binary.bytes()) ? text : hex(binary);
    }
    return "\0NULL";
  }

  /**
   * Text that is the same for most equal values, and for few unequal ones. It only finds likely
   * partners; {@link Equality} decides whether they are equal.
   */
  public static String fingerprint(Value value) {
    Value.Time time = ValueParser.time(value);
    if (time != null) {
      return plain(time);
    }
    JsonNode document = ValueParser.document(value);
    return document == null ? plain(value) : ExactJson.canonical(document);
  }

  /** The text is cut after {@code most} characters. */
  public static ShownValue show(Value value, int most) {
    ShownValue whole = show(value);
    String text = whole.value();
    return text == null || text.codePointCount(0, text.length()) <= most
        ? whole
        : new ShownValue(text.substring(0, text.offsetByCodePoints(0, most)) + "…", whole.masked());
  }

  private static ShownValue show(Value value) {
    if (HashedValue.in(value) != null) {
      return new ShownValue(plain(value), "a hashed value");
    } else if (value instanceof Value.Text text) {
      int length = text.text().codePointCount(0, text.text().length());
      return new ShownValue(
          text.text(), length == 0 ? "empty text" : "text of " + count(length, "character"));
    } else if (value instanceof Value.Num num) {
      int decimals = num.number().scale();
      return new ShownValue(
          num.number().toPlainString(),
          decimals <= 0 ? "whole number" : "number with " + count(decimals, "decimal"));
    } else if (value instanceof Value.Bool bool) {
      return new ShownValue(String.valueOf(bool.truth()), "boolean");
    } else if (value instanceof Value.Time) {
      return new ShownValue(plain(value), "time");
    } else if (value instanceof Value.Json json) {
      return new ShownValue(json.tree().toString(), "JSON");
    } else if (value instanceof Value.Array array) {
      return new ShownValue(
          array.tree().toString(), "array of " + count(array.items().size(), "item"));
    } else if (value instanceof Value.Span) {
      return new ShownValue(plain(value), "interval or time of day");
    } else if (value instanceof Value.Bits bits) {
      return new ShownValue(bits.digits(), count(bits.digits().length(), "bit"));
    } else if (value instanceof Value.Uuid uuid) {
      return new ShownValue(uuid.text(), "UUID");
    } else if (value instanceof Value.Binary binary) {
      return new ShownValue(hex(binary), count(binary.bytes().length, "byte"));
    }
    return new ShownValue(null, "NULL");
  }

  private static String hex(Value.Binary binary) {
    return "0x" + HexFormat.of().formatHex(binary.bytes());
  }

  private static String count(int number, String thing) {
    return number + " " + thing + (number == 1 ? "" : "s");
  }
}
