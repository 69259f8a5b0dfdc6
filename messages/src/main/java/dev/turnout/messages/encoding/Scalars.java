package dev.turnout.messages.encoding;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.MessageLimits;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Turns scalars into text that is the same whether they came from JSON or from PHP. */
public final class Scalars {
  // Booleans are written as PHP writes them, so that "$salt:$key" gives the same bucket in PHP.
  static final String TRUE = "1";
  static final String FALSE = "";

  private static final int LARGEST_EXPONENT = 400;
  private static final int COUNT_DIGITS = 9;

  private Scalars() {}

  /** Null when too long or not UTF-8: decoding would fold different keys into one. */
  static @Nullable String string(byte[] bytes, int from, int to) {
    if (to - from > MessageLimits.TEXT_BYTES) {
      return null;
    }
    String text = new String(bytes, from, to - from, UTF_8);
    return text.indexOf('\uFFFD') < 0 ? text : null;
  }

  /** Plain decimal digits, so that 1001, 1001.0 and 1.001e3 are one key. Null for INF and NAN. */
  static @Nullable String number(byte[] bytes, int from, int to) {
    String text = string(bytes, from, to);
    if (text == null || isDigits(text)) {
      return text;
    }
    try {
      BigDecimal number = new BigDecimal(text).stripTrailingZeros();
      return Math.abs((long) number.scale()) > LARGEST_EXPONENT ? null : number.toPlainString();
    } catch (NumberFormatException | ArithmeticException e) {
      return null;
    }
  }

  public static @Nullable String usable(@Nullable String text) {
    return text == null || text.isEmpty() || text.length() > MessageLimits.TEXT_BYTES ? null : text;
  }

  public static @Nullable String either(@Nullable String first, @Nullable String second) {
    return first != null ? first : second;
  }

  /** A counter's value plus {@code offset}; null when the text is not a small whole number. */
  public static @Nullable Integer count(@Nullable String text, int offset) {
    if (text == null || text.length() > COUNT_DIGITS || !isDigits(text)) {
      return null;
    }
    return Integer.parseInt(text) + offset;
  }

  private static boolean isDigits(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) < '0' || text.charAt(i) > '9') {
        return false;
      }
    }
    return !text.isEmpty();
  }
}
