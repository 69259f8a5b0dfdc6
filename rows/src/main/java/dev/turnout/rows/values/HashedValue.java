package dev.turnout.rows.values;

import static java.util.Objects.requireNonNull;

import dev.turnout.connections.Keyring;
import java.math.BigDecimal;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A keyed hash that stands for a value. {@link Equality} is not transitive: {@code 10.5} equals
 * both {@code "10.5"} and {@code "10.50"}, which differ. So there is one digest of the value, and
 * another of what it equals among the other kinds.
 *
 * @param length of a text, by which it is found again within a longer one; otherwise zero
 */
public record HashedValue(
    String keyId, char kind, int length, String digest, @Nullable String alias) {
  /** How its text begins. That text needs no escaping in JSON or in a URL. */
  public static final String START = "~hash.";

  public static final Pattern FORM =
      Pattern.compile(
          "~hash\\.([0-9a-f]{8})\\.([a-z])(\\d{1,9})\\.([0-9a-f]{24})(?:\\.([0-9a-f]{24}))?~");

  public static final char NUMBER = 'n';
  public static final char BOOLEAN = 'b';
  private static final char TEXT = 's';
  private static final char TIME = 't';
  private static final char UUID = 'u';

  public static HashedValue of(Keyring keys, Value value) {
    String plain = ValueText.plain(value);
    String text = "text:" + plain;
    Value.Time time = ValueParser.time(value);
    String uuid = Uuids.of(value);
    if (value instanceof Value.Num) {
      return of(keys, NUMBER, 0, text, null);
    } else if (value instanceof Value.Bool bool) {
      return of(keys, BOOLEAN, 0, "truth:" + bool.truth(), text);
    } else if (time != null) {
      String date = ValueParser.date(time);
      return of(keys, TIME, 0, "time:" + time.at(), date == null ? null : "text:" + date);
    } else if (uuid != null) {
      return Equality.isUuid(value) || value instanceof Value.Binary
          ? of(
              keys,
              UUID,
              uuid.length(),
              "text:" + uuid,
              value instanceof Value.Binary ? text : null)
          : of(keys, TEXT, plain.length(), text, "text:" + uuid);
    }
    return of(keys, TEXT, plain.length(), text, aliasOf(value));
  }

  private static @Nullable String aliasOf(Value text) {
    BigDecimal number = ValueParser.number(text);
    if (number != null) {
      return "text:" + ValueText.plain(new Value.Num(number));
    }
    Boolean truth = ValueParser.truth(text);
    return truth == null ? null : "truth:" + truth;
  }

  private static HashedValue of(
      Keyring keys, char kind, int length, String meaning, @Nullable String alias) {
    return new HashedValue(
        keys.id(), kind, length, keys.digest(meaning), alias == null ? null : keys.digest(alias));
  }

  /** Null unless the whole value is a hash. */
  public static @Nullable HashedValue in(Value value) {
    if (value instanceof Value.Text text && text.text().startsWith(START)) {
      Matcher parts = FORM.matcher(text.text());
      return parts.matches() ? read(parts) : null;
    }
    return null;
  }

  /** From a match of {@link #FORM}. */
  static HashedValue read(MatchResult parts) {
    return new HashedValue(
        requireNonNull(parts.group(1)),
        parts.group(2).charAt(0),
        Integer.parseInt(parts.group(3)),
        requireNonNull(parts.group(4)),
        parts.group(5));
  }

  /** Whether the two values were equal. */
  public boolean meansSameAs(HashedValue other) {
    return digest.equals(other.digest)
        || (kind != other.kind && (digest.equals(other.alias) || other.digest.equals(alias)));
  }

  public String text() {
    return START
        + keyId
        + "."
        + kind
        + length
        + "."
        + digest
        + (alias == null ? "" : "." + alias)
        + "~";
  }
}
