package dev.turnout.rows.values;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts a value to another type. Each method returns null when that is not possible. */
public final class ValueParser {
  /** The precision of a time that no column limits. */
  public static final int EXACT = 9;

  private static final int MAX_SCALE = 1000;
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d{1,500}(\\.\\d{0,500})?|\\.\\d{1,500})([eE][-+]?\\d{1,3})?");
  private static final Pattern PADDED = Pattern.compile("\\+|-?0\\d");
  private static final Pattern TIME =
      Pattern.compile(
          "(\\d{4})-(\\d\\d)-(\\d\\d)[T ](\\d\\d):(\\d\\d)(?::(\\d\\d)(?:\\.(\\d{1,9}))?)?"
              + " ?(?:(Z|UTC|[-+]\\d\\d(?::?\\d\\d)?)(?:\\[[\\w/+-]+])?)?");

  private ValueParser() {}

  /** Refuses exponents like that of 1e999999999, on which arithmetic would not finish. */
  static boolean hasSafeScale(BigDecimal number) {
    return Math.abs((long) number.scale()) <= MAX_SCALE;
  }

  /** Refuses text with a leading zero or plus, which is likely a code or a phone number. */
  public static @Nullable BigDecimal number(Value value) {
    return value instanceof Value.Text text && PADDED.matcher(text.text()).lookingAt()
        ? null
        : anyNumber(value);
  }

  public static @Nullable BigDecimal anyNumber(Value value) {
    if (value instanceof Value.Num num) {
      return num.number();
    }
    return value instanceof Value.Text text && NUMBER.matcher(text.text()).matches()
        ? new BigDecimal(text.text())
        : null;
  }

  static @Nullable Boolean truth(Value value) {
    if (value instanceof Value.Bool bool) {
      return bool.truth();
    }
    return switch (ValueText.plain(value).toLowerCase(Locale.ROOT)) {
      case "1", "true", "t" -> true;
      case "0", "false", "f" -> false;
      default -> null;
    };
  }

  public static Value.@Nullable Time time(Value value) {
    if (value instanceof Value.Time time) {
      return time;
    }
    return value instanceof Value.Text text ? time(text.text(), text.zone(), EXACT) : null;
  }

  public static Value.@Nullable Time time(String text, ZoneId zone, int digits) {
    if (text.length() < 16 || text.charAt(4) != '-') {
      return null;
    }
    Matcher parts = TIME.matcher(text);
    if (!parts.matches()) {
      return null;
    }
    try {
      int nanos =
          parts.group(7) == null
              ? 0
              : Integer.parseInt((parts.group(7) + "00000000").substring(0, 9));
      LocalDateTime local =
          LocalDateTime.of(
              part(parts, 1),
              part(parts, 2),
              part(parts, 3),
              part(parts, 4),
              part(parts, 5),
              part(parts, 6),
              nanos);
      return time(local, parts.group(8) == null ? zone : ZoneId.of(parts.group(8)), digits);
    } catch (DateTimeException noSuchTime) {
      return null;
    }
  }

  /** Null in the hour that clocks skip: moving such a time would make it equal another. */
  public static Value.@Nullable Time time(LocalDateTime local, ZoneId zone, int digits) {
    List<ZoneOffset> offsets = zone.getRules().getValidOffsets(local);
    if (offsets.isEmpty()) {
      return null;
    }
    Instant at = local.toInstant(offsets.get(0));
    return new Value.Time(
        at, offsets.size() == 1 ? at : local.toInstant(offsets.get(1)), local, digits);
  }

  private static int part(Matcher parts, int group) {
    return parts.group(group) == null ? 0 : Integer.parseInt(parts.group(group));
  }

  /** The date of a time at midnight, which is how some frameworks store a date. */
  public static @Nullable String date(Value value) {
    Value.Time time = time(value);
    return time != null && time.local().toLocalTime().equals(LocalTime.MIDNIGHT)
        ? time.local().toLocalDate().toString()
        : null;
  }

  /** Anything as JSON, for a comparison with a JSON column. */
  static JsonNode json(Value value) {
    if (value instanceof Value.Json json) {
      return json.tree();
    } else if (value instanceof Value.Num num) {
      return DecimalNode.valueOf(num.number());
    } else if (value instanceof Value.Bool bool) {
      return BooleanNode.valueOf(bool.truth());
    }
    String text = ValueText.plain(value);
    JsonNode tree = ExactJson.parse(text);
    return tree == null ? TextNode.valueOf(text) : tree;
  }

  /** Parses text that is a JSON object or array. MariaDB and SQLite keep JSON in text columns. */
  static @Nullable JsonNode document(Value value) {
    if (value instanceof Value.Text text) {
      String start = text.text().stripLeading();
      return start.startsWith("{") || start.startsWith("[") ? ExactJson.parse(start) : null;
    }
    return null;
  }
}
