package dev.turnout.rows.values;

import java.math.BigDecimal;
import java.time.ZoneOffset;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Normalizes ("folds") a key by removing what a consumer or column may change in storing it: case,
 * padding, and the form of a number, UUID or time. Two different keys can fold to the same text.
 */
public final class KeyFolding {
  private KeyFolding() {}

  public static String folded(String key) {
    return folded(new Value.Text(key, ZoneOffset.UTC));
  }

  public static String folded(Value value) {
    if (value instanceof Value.Json json) {
      return foldedText(ValueText.plain(ExactJson.value(json.tree(), ZoneOffset.UTC)));
    }
    if (value instanceof Value.Binary binary) {
      String text = unpadded(ValueText.plain(value));
      // Sixteen bytes are a UUID, unless they spell a key of sixteen characters or a padded one.
      boolean readable = !text.isEmpty() && text.chars().noneMatch(Character::isISOControl);
      String uuid = readable ? null : Uuids.of(binary);
      return uuid == null ? foldedText(text) : uuid;
    }
    Value.Time time = ValueParser.time(value);
    if (time != null) {
      String date = ValueParser.date(time);
      return date == null ? ValueText.plain(time) : date;
    }
    return foldedText(ValueText.plain(value));
  }

  /** Without the spaces around it, or the zero bytes with which BINARY pads. */
  private static String unpadded(String key) {
    int end = key.length();
    while (end > 0 && key.charAt(end - 1) == 0) {
      end--;
    }
    return key.substring(0, end).strip();
  }

  private static String foldedText(String key) {
    String text = unpadded(key);
    String uuid = Uuids.of(text);
    if (uuid != null) {
      return uuid;
    }
    String number = number(text);
    if (number != null) {
      return number;
    }
    // Upper case first: ß and SS have no other spelling in common.
    String lower = text.toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    return switch (lower) {
      case "true" -> "1";
      case "false" -> "0";
      default -> lower;
    };
  }

  private static @Nullable String number(String text) {
    if (text.isEmpty() || text.charAt(0) > '9') {
      return null;
    } else if (isPlainInteger(text)) {
      return text;
    }
    BigDecimal number = ValueParser.anyNumber(new Value.Text(text, ZoneOffset.UTC));
    return number == null ? null : ValueText.plain(new Value.Num(number));
  }

  /** A fast path: most keys are plain integers, and this may run for every row of a table. */
  private static boolean isPlainInteger(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (text.charAt(at) < (at == 0 ? '1' : '0') || text.charAt(at) > '9') {
        return false;
      }
    }
    return true;
  }
}
