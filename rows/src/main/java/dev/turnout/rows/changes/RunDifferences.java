package dev.turnout.rows.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.ReportedValues;
import dev.turnout.capture.calls.Redaction;
import dev.turnout.rows.pairing.Pairing;
import dev.turnout.rows.values.ExcusedValues;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Explains the values that two runs of one message are bound to differ in: the keys that each drew,
 * whatever refers to those, and the times that each read from its clock.
 */
final class RunDifferences implements ExcusedValues {
  private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
  private static final String ULID = "(?i:\\b[0-7][0-9A-HJKMNP-TV-Z]{25}\\b)";

  private static final Pattern RANDOM_KEY =
      Pattern.compile(UUID + "|" + ULID + "|(?:\\\\x)?\\p{XDigit}{32}");

  /** A Snowflake id or a TSID, which starts with the time. */
  private static final Pattern TIMED_KEY = Pattern.compile("[1-9]\\d{16,19}");

  private static final Pattern VARYING =
      Pattern.compile(UUID + "|" + ULID + "|" + RunTimes.IN_TEXT + "|\\d+");

  /**
   * Any UUID but a random one, or a ULID that starts with a recent time, is a hash of something.
   */
  private static final Pattern DERIVED_UUID =
      Pattern.compile("(?i)(?!0[1-3]|.{14}[1467].{4}[89ab])" + UUID);

  private final RunTimes times;

  /** Each holds a key that the live side drew, and the one that the shadow drew in its place. */
  private final Set<List<String>> keys = new HashSet<>();

  /**
   * The keys of rows that are not yet paired, by table. Any two of one table may turn out a pair.
   */
  private final Map<String, List<Set<String>>> unpaired = new HashMap<>();

  RunDifferences(RunTimes times) {
    this.times = times;
  }

  /** The columns of an inserted row whose values its side may have drawn. */
  static List<String> drawn(RowChange insert) {
    return insert.after().keySet().stream()
        .filter(column -> isGenerated(insert, column) || isIdLike(TIMED_KEY, insert, column))
        .toList();
  }

  /**
   * A long number that is smaller in the later run is no time, so the job copied or computed it.
   */
  static List<String> drawnByBoth(RowChange live, RowChange shadow) {
    return live.after().keySet().stream()
        .filter(
            column ->
                (isGenerated(live, column) && isGenerated(shadow, column))
                    || (isIdLike(TIMED_KEY, live, column)
                        && isIdLike(TIMED_KEY, shadow, column)
                        && new BigInteger(keyOf(live, column))
                                .compareTo(new BigInteger(keyOf(shadow, column)))
                            < 0))
        .toList();
  }

  private static boolean isGenerated(RowChange insert, String column) {
    JsonNode value = insert.after().get(column);
    return value != null
        && !value.isNull()
        && ((insert.generated().contains(column) && !insert.given().contains(column))
            || (isIdLike(RANDOM_KEY, insert, column)
                && !DERIVED_UUID.matcher(value.asText()).matches()));
  }

  private static boolean isIdLike(Pattern shape, RowChange insert, String column) {
    JsonNode value = insert.after().get(column);
    return value != null
        && insert.key().contains(column)
        && ReportedValues.isIdName(column)
        && shape.matcher(value.asText()).matches();
  }

  void expect(String table, List<RowChange> ofLive, List<RowChange> ofShadow) {
    unpaired.put(
        table,
        Stream.of(ofLive, ofShadow)
            .map(
                rows ->
                    rows.stream()
                        .flatMap(row -> drawn(row).stream().map(column -> keyOf(row, column)))
                        .collect(Collectors.toSet()))
            .toList());
  }

  void paired(String table, List<Pairing.Pair<RowChange>> pairs) {
    unpaired.remove(table);
    for (Pairing.Pair<RowChange> pair : pairs) {
      for (String column : drawnByBoth(pair.legacy(), pair.shadow())) {
        keys.add(Stream.of(pair.legacy(), pair.shadow()).map(row -> keyOf(row, column)).toList());
      }
    }
  }

  private static String keyOf(RowChange row, String column) {
    return keyText(requireNonNull(row.after().get(column)).asText());
  }

  /** A number may be padded with zeros, as in an invoice's, and a UUID stored as its bytes. */
  private static String keyText(String key) {
    String text =
        key.length() > 32 && RANDOM_KEY.matcher(key).matches()
            ? key.replaceAll("-|\\\\x", "")
            : key;
    int start = 0;
    while (start < text.length() - 1 && text.charAt(start) == '0') {
      start++;
    }
    return text.substring(start).toLowerCase(Locale.ROOT);
  }

  @Override
  public boolean excuses(String name, Value ofLive, Value ofShadow) {
    String one = ValueText.plain(ofLive);
    String other = ValueText.plain(ofShadow);
    if (one.contains(Redaction.MARK) || other.contains(Redaction.MARK)) {
      return !(ofLive instanceof Value.Null || ofShadow instanceof Value.Null)
          && Redaction.mayEqual(one, other);
    } else if (name.equals("idempotency_key")
        && RANDOM_KEY.matcher(one).matches()
        && (RANDOM_KEY.matcher(other).matches() || other.matches("\\p{XDigit}{64}"))) {
      return true;
    }
    return areKeys(one, other)
        || times.explain(name, ofLive, ofShadow)
        || (ofLive instanceof Value.Text first
            && ofShadow instanceof Value.Text second
            && differInSuchParts(first, second));
  }

  /** Whether the other run may well have another value in its place. */
  boolean mayVary(Value value) {
    String text = keyText(ValueText.plain(value));
    return ValueParser.time(value) != null
        || keys.stream().anyMatch(pair -> pair.contains(text))
        || unpaired.values().stream().flatMap(List::stream).anyMatch(side -> side.contains(text));
  }

  private boolean areKeys(String one, String other) {
    List<String> pair = List.of(keyText(one), keyText(other));
    return keys.contains(pair)
        || unpaired.values().stream()
            .anyMatch(
                sides -> sides.get(0).contains(pair.get(0)) && sides.get(1).contains(pair.get(1)));
  }

  /** Whether two texts are the same apart from such keys and times within them. */
  private boolean differInSuchParts(Value.Text ofLive, Value.Text ofShadow) {
    if (!Arrays.equals(VARYING.split(ofLive.text(), -1), VARYING.split(ofShadow.text(), -1))) {
      return false;
    }
    Matcher one = VARYING.matcher(ofLive.text());
    Matcher other = VARYING.matcher(ofShadow.text());
    while (one.find() && other.find()) {
      if (!one.group().equals(other.group())
          && !areKeys(one.group(), other.group())
          && !times.explain(
              "",
              new Value.Text(one.group(), ofLive.zone()),
              new Value.Text(other.group(), ofShadow.zone()))) {
        return false;
      }
    }
    return true;
  }
}
