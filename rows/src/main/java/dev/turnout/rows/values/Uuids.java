package dev.turnout.rows.values;

import java.util.HexFormat;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a UUID in any usual form. Gives it in lower case with dashes, or null for other values. */
public final class Uuids {
  private static final int BYTES = 16;
  private static final Pattern FORMS =
      Pattern.compile(
          "(?i:urn:uuid:|0x|\\{)?(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?"
              + "(\\p{XDigit}{4})-?(\\p{XDigit}{12})}?");

  private Uuids() {}

  public static @Nullable String of(Value value) {
    if (value instanceof Value.Binary binary && binary.bytes().length == BYTES) {
      return of(HexFormat.of().formatHex(binary.bytes()));
    }
    return value instanceof Value.Text || value instanceof Value.Uuid
        ? of(ValueText.plain(value))
        : null;
  }

  public static @Nullable String of(String text) {
    if (text.length() < 2 * BYTES) {
      return null;
    }
    Matcher parts = FORMS.matcher(text);
    return parts.matches()
        ? String.join(
                "-", parts.group(1), parts.group(2), parts.group(3), parts.group(4), parts.group(5))
            .toLowerCase(Locale.ROOT)
        : null;
  }
}
