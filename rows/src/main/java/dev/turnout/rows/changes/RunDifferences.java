package dev.turnout.rows.changes;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.capture.calls.Redaction;
import dev.turnout.rows.pairing.Pairing;
import dev.turnout.rows.values.ExcusedValues;
import dev.turnout.rows.values.GeneratedValues;
import dev.turnout.rows.values.Value;
import dev.turnout.rows.values.ValueParser;
import dev.turnout.rows.values.ValueText;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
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
  /**
   * For times that are cut to seconds, and for the gap between a host's clock and the database's.
   */
  private static final Duration SLACK = Duration.ofSeconds(2);

  private static final String UUID = "\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}";
  private static final String ULID = "(?i:\\b[0-7][0-9A-HJKMNP-TV-Z]{25}\\b)";
  private static final String DATE = "\\d{4}-\\d\\d-\\d\\d";
  private static final Pattern RANDOM_KEY =
      Pattern.compile(UUID + "|" + ULID + "|(?:\\\\x)?\\p{XDigit}{32}");
  private static final Pattern VARYING =
      Pattern.compile(
          UUID
              + "|"
              + ULID
              + "|"
              + DATE
              + "(?:[T ]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d+)?)?(?:Z|[-+]\\d\\d:?\\d\\d)?)?|\\d+");
  private static final Pattern MIDNIGHT =
      Pattern.compile("(" + DATE + ")(?:[T ]00:00(?::00(?:\\.0+)?)?(?:Z|[-+][\\d:]+)?)?");
  private static final Pattern TIME_NAME =
      Pattern.compile(
          "(^|_)(at|on|ts|time|timestamp|date|created|updated|modified|expires?|until)(_ms)?$");

  /** When an attempt ran, by the database's clock. */
  record Period(Instant from, Instant to) {
    static Period of(JsonNode side) {
      return new Period(
          Instant.EPOCH.plus(side.path("from").asLong(), ChronoUnit.MICROS),
          Instant.EPOCH.plus(side.path("to").asLong(), ChronoUnit.MICROS));
    }
  }

  private final Period live;
  private final Period shadow;
  private final ZoneId zone;

  /** Each holds a key that the live side drew, and the one that the shadow drew in its place. */
  private final Set<List<String>> keys = new HashSet<>();

  /**
   * The keys of rows that are not yet paired, by table. Any two of one table may turn out a pair.
   */
  private final Map<String, List<Set<String>>> unpaired = new HashMap<>();

  /** {@code zone} is the one in which the live side's days begin. */
  RunDifferences(Period live, Period shadow, ZoneId zone) {
    this.live = live;
    this.shadow = shadow;
    this.zone = zone;
  }

  /** The columns of an inserted row whose values its side drew. */
  static List<String> drawn(RowChange insert) {
    return insert.after().entrySet().stream()
        .filter(column -> !column.getValue().isNull())
        .filter(
            column ->
                insert.generated().contains(column.getKey())
                    || (insert.key().equals(List.of(column.getKey()))
                        && column.getKey().matches("(?i)(uu|ul|gu)?id")
                        && RANDOM_KEY.matcher(column.getValue().asText()).matches()))
        .map(Map.Entry::getKey)
        .toList();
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
      for (String column : drawn(pair.legacy())) {
        if (drawn(pair.shadow()).contains(column)) {
          keys.add(Stream.of(pair.legacy(), pair.shadow()).map(row -> keyOf(row, column)).toList());
        }
      }
    }
  }

  private static String keyOf(RowChange row, String column) {
    return keyText(requireNonNull(row.after().get(column)).asText());
  }

  /** A key may be padded with zeros in a text such as an invoice's number. */
  private static String keyText(String text) {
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
        || areTimes(ofLive, ofShadow)
        || areEpochTimes(name, one, other)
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

  /** Any time that is reckoned from now, such as a due date, is later by as much as the run was. */
  private boolean areTimes(Value ofLive, Value ofShadow) {
    Value.Time one = ValueParser.time(ofLive);
    Value.Time other = ValueParser.time(ofShadow);
    if (one != null && other != null && isLag(Duration.between(one.at(), other.at()))) {
      return true;
    }
    Matcher day = MIDNIGHT.matcher(ValueText.plain(ofLive));
    Matcher otherDay = MIDNIGHT.matcher(ValueText.plain(ofShadow));
    try {
      long apart =
          day.matches() && otherDay.matches()
              ? ChronoUnit.DAYS.between(
                  LocalDate.parse(day.group(1)), LocalDate.parse(otherDay.group(1)))
              : 0;
      return apart > 0
          && apart >= days(live.to(), shadow.from())
          && apart <= days(live.from(), shadow.to());
    } catch (DateTimeException noSuchDay) {
      return false;
    }
  }

  private long days(Instant from, Instant to) {
    return ChronoUnit.DAYS.between(LocalDate.ofInstant(from, zone), LocalDate.ofInstant(to, zone));
  }

  private boolean areEpochTimes(String name, String one, String other) {
    if (!TIME_NAME.matcher(GeneratedValues.snakeCase(name)).find()
        || !one.matches("\\d{10}(\\d{3})?")
        || !other.matches("\\d{" + one.length() + "}")) {
      return false;
    }
    return isLag(
        Duration.of(
            Long.parseLong(other) - Long.parseLong(one),
            one.length() == 10 ? ChronoUnit.SECONDS : ChronoUnit.MILLIS));
  }

  private boolean isLag(Duration offset) {
    return offset.compareTo(Duration.between(live.to(), shadow.from()).minus(SLACK)) >= 0
        && offset.compareTo(Duration.between(live.from(), shadow.to()).plus(SLACK)) <= 0;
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
          && !areTimes(
              new Value.Text(one.group(), ofLive.zone()),
              new Value.Text(other.group(), ofShadow.zone()))) {
        return false;
      }
    }
    return true;
  }
}
