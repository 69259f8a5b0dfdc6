package dev.turnout.rows;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig;
import dev.turnout.rows.sources.Column;
import dev.turnout.rows.sources.Encoding;
import dev.turnout.rows.sources.Packed;
import dev.turnout.rows.values.Generated;
import dev.turnout.rows.values.KeySpellings;
import dev.turnout.rows.values.Value;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Detects a {@code route_key} column that does not hold the route's key, such as an auto-increment
 * id that overlaps with some order numbers. Keys without rows prove nothing, since many jobs write
 * only now and then. So it checks the table's newest rows for two signs: another column holds the
 * keys, or the column is a counter and many keys lie outside its range.
 */
final class RouteKeyCheck {
  private static final int SURVEYED_ROWS = 20_000;
  private static final int SURVEYED_VALUES = 100_000;
  private static final int MAX_KEY_CHARS = 200;
  private static final int FEWEST_KEYS = 5;
  private static final int FAR_MORE = 20;
  private static final double NEARLY_ALL = 0.9;

  /** Some of the newest rows belong to messages that have not finished. */
  private static final double MOSTLY = 0.7;

  private static final String ROW_ID = "id";
  private static final Pattern KEY_NAME =
      Pattern.compile("(id|key|ref|reference|no|nr|num|number|code)$");
  private static final Pattern WHOLE_NUMBER = Pattern.compile("\\d{1,18}");

  /** A column's folded values, newest row first; null where the row has none. */
  private record Surveyed(Field field, List<@Nullable String> values) {}

  private final RowsConfig config;
  private final Layout layout;
  private final Sides sides;
  private final List<Scope> scopes;
  private final String keyName;
  private final long inScope;
  private final long withRows;

  /** The scopes' rows must have been read already. */
  RouteKeyCheck(RowsConfig config, Layout layout, Sides sides, List<Scope> scopes, String keyName) {
    this.config = config;
    this.layout = layout;
    this.sides = sides;
    this.scopes = scopes;
    this.keyName = Generated.words(keyName);
    inScope = scopes.stream().mapToLong(scope -> scope.keyCounts().inScope()).sum();
    withRows = scopes.stream().mapToLong(scope -> scope.keyCounts().withRows()).sum();
  }

  /** Throws {@link RowsException} if the column is the wrong one. */
  void run() {
    if (inScope < FEWEST_KEYS || isNamedAsTheKey(layout.routeKey())) {
      return;
    }
    List<Field> rivals = layout.compared().stream().filter(this::isRival).toList();
    boolean suspectCounter = manyKeysLackRows() && mayBeCounted();
    if (rivals.isEmpty() && !suspectCounter) {
      return;
    }
    Map<Boolean, Surveyed> own = new ConcurrentHashMap<>();
    sides.inParallel(ofLegacy -> own.put(ofLegacy, checkRivals(rivals, ofLegacy)));
    if (suspectCounter && isACounterThatKeysRunPast(requireNonNull(own.get(false)))) {
      throw wrongColumn(
          "it counts rows, and meets only "
              + withRows
              + " of "
              + inScope
              + " keys; set route_key to the column that holds the key");
    }
  }

  /** Throws if another column holds the keys. Returns the side's {@code route_key} values. */
  private Surveyed checkRivals(List<Field> rivals, boolean ofLegacy) {
    List<Surveyed> columns = survey(rivals, ofLegacy);
    Surveyed own = columns.get(0);
    for (Surveyed rival : columns.subList(1, columns.size())) {
      if (contradictsByName(rival, own) || (manyKeysLackRows() && holdsMoreKeys(rival, own))) {
        String name = rival.field().name();
        throw wrongColumn(name + " does; write route_key: " + name);
      }
    }
    return own;
  }

  private RowsException wrongColumn(String reason) {
    return new RowsException(
        "the route_key column "
            + layout.routeKey().name()
            + " does not seem to hold the route's key: "
            + reason);
  }

  private boolean manyKeysLackRows() {
    return withRows < NEARLY_ALL * inScope;
  }

  /** Whether the column may be a counter. Reported rows are all this route's, so should be keys. */
  private boolean mayBeCounted() {
    return isRowId(layout.routeKey()) || layout.routeKey().shadow().encoding() == Encoding.REPORTED;
  }

  private boolean isRival(Field field) {
    if (field.equals(layout.routeKey()) || isRowId(field)) {
      return false;
    }
    boolean mayBeNumber =
        field.legacy().encoding().isNumber() || field.legacy().encoding() == Encoding.TAGGED;
    boolean plausible =
        layout.key().contains(field)
            || KEY_NAME.matcher(Generated.words(field.name())).find()
            || (mayBeNumber && isRowId(layout.routeKey()));
    return isNamedAsTheKey(field) || (plausible && manyKeysLackRows());
  }

  private static boolean isRowId(Field field) {
    return field.name().equalsIgnoreCase(ROW_ID);
  }

  /** A bare {@code id} or {@code number} does not count, since many tables have their own. */
  private boolean isNamedAsTheKey(Field field) {
    String name = Generated.words(field.name());
    return !isRowId(field)
        && (keyName.equals(name)
            || (keyName.endsWith("_" + name) && !KEY_NAME.matcher(name).matches()));
  }

  /** In a large table every key may equal some id by accident, so only the name shows the error. */
  private boolean contradictsByName(Surveyed rival, Surveyed own) {
    if (!isNamedAsTheKey(rival.field()) || !config.routeKey().equals(config.key().get(0))) {
      return false;
    }
    Set<String> missed = new HashSet<>();
    for (int row = 0; row < rival.values().size(); row++) {
      String value = rival.values().get(row);
      if (value != null && isKey(value) && !value.equals(own.values().get(row))) {
        missed.add(value);
      }
    }
    return missed.size() >= FEWEST_KEYS;
  }

  /** Compares both columns over the newest rows, as far back as the other mostly holds keys. */
  private boolean holdsMoreKeys(Surveyed rival, Surveyed own) {
    int rows = 0;
    int sampled = 0;
    int held = 0;
    for (int row = 0; row < rival.values().size(); row++) {
      String value = rival.values().get(row);
      sampled += value != null && isSampled(value) ? 1 : 0;
      if (value != null && isKey(value) && ++held >= MOSTLY * sampled) {
        rows = row + 1;
      }
    }
    List<String> rivalKeys = keysAmong(rival, rows);
    List<String> ownKeys = keysAmong(own, rows);
    int distinct = Set.copyOf(rivalKeys).size();
    long toBeat = sawEveryKeyWithRows(own) ? withRows : Set.copyOf(ownKeys).size();
    // If keys start at 1, a line number equals a key on every row, but has few distinct values.
    boolean ownIsNarrow =
        toBeat * FAR_MORE < distinct && distinct >= MOSTLY * Math.min(inScope, rows);
    return distinct >= FEWEST_KEYS
        && toBeat < NEARLY_ALL * distinct
        && (ownIsNarrow || ownKeys.size() < NEARLY_ALL * rivalKeys.size());
  }

  /**
   * Whether the column is a counter that overlaps with the keys by accident: it has almost no gaps,
   * many keys lie outside it, and many of its values are not keys. A real key column would have
   * gaps where the job wrote nothing.
   */
  private boolean isACounterThatKeysRunPast(Surveyed own) {
    List<String> values = present(own.values()).distinct().toList();
    if (withRows == 0
        || values.isEmpty()
        || !values.stream().allMatch(WHOLE_NUMBER.asMatchPredicate())) {
      return false;
    }
    LongSummaryStatistics range = values.stream().mapToLong(Long::parseLong).summaryStatistics();
    if (values.size() < NEARLY_ALL * (range.getMax() - range.getMin() + 1)) {
      return false;
    }
    long keysInGaps =
        LongStream.rangeClosed(range.getMin(), range.getMax())
                .mapToObj(Long::toString)
                .filter(this::isKey)
                .count()
            - values.stream().filter(this::isKey).count();
    long strangers = values.stream().filter(value -> isSampled(value) && !isKey(value)).count();
    long keysBeyond = inScope - withRows - keysInGaps;
    return keysBeyond > (1 - NEARLY_ALL) * inScope
        && strangers >= Math.max(FEWEST_KEYS, (1 - NEARLY_ALL) * withRows);
  }

  private List<Surveyed> survey(List<Field> rivals, boolean ofLegacy) {
    List<Surveyed> surveyed =
        Stream.concat(Stream.of(layout.routeKey()), rivals.stream())
            .map(field -> new Surveyed(field, new ArrayList<>()))
            .toList();
    List<Column> columns = surveyed.stream().map(each -> each.field().column(ofLegacy)).toList();
    Column own = columns.get(0);
    boolean ordered = own.encoding().isNumber() || own.encoding() == Encoding.TAGGED;
    sides
        .source(ofLegacy)
        .survey(
            columns,
            ordered ? own : null,
            Math.min(SURVEYED_ROWS, SURVEYED_VALUES / columns.size()),
            bytes -> {
              Packed row = new Packed(bytes);
              for (int at = 0; at < columns.size(); at++) {
                surveyed.get(at).values().add(asKey(row.value(at, columns.get(at))));
              }
            });
    return surveyed;
  }

  private static @Nullable String asKey(Value value) {
    String folded = KeySpellings.folded(value);
    return value instanceof Value.Null || folded.length() > MAX_KEY_CHARS ? null : folded;
  }

  private boolean sawEveryKeyWithRows(Surveyed column) {
    return Set.copyOf(keysAmong(column, column.values().size())).size() >= withRows;
  }

  private List<String> keysAmong(Surveyed column, int rows) {
    return present(column.values().subList(0, rows)).filter(this::isKey).toList();
  }

  private static Stream<String> present(List<@Nullable String> values) {
    return values.stream().filter(Objects::nonNull);
  }

  private boolean isKey(String folded) {
    return scopes.stream().anyMatch(scope -> scope.contains(folded));
  }

  private boolean isSampled(String folded) {
    return scopes.get(0).isSampled(folded);
  }
}
