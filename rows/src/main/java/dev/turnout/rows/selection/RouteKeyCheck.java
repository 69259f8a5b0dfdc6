package dev.turnout.rows.selection;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.RowsConfig;
import dev.turnout.rows.RowsException;
import dev.turnout.rows.sources.Encoding;
import dev.turnout.rows.sources.PackedRow;
import dev.turnout.rows.sources.SourceColumn;
import dev.turnout.rows.values.GeneratedValues;
import dev.turnout.rows.values.KeyFolding;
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
public final class RouteKeyCheck {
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
  private record Surveyed(ColumnPair field, List<@Nullable String> values) {}

  private final RowsConfig config;
  private final ColumnLayout layout;
  private final RowSourcePair sides;
  private final List<RowScope> scopes;
  private final String keyName;
  private final long inScope;
  private final long withRows;

  /** The scopes' rows must have been read already. */
  public RouteKeyCheck(
      RowsConfig config, RowSourcePair sides, List<RowScope> scopes, String keyName) {
    this.config = config;
    layout = sides.layout();
    this.sides = sides;
    this.scopes = scopes;
    this.keyName = GeneratedValues.snakeCase(keyName);
    inScope = scopes.stream().mapToLong(RowScope::foldedKeyCount).sum();
    withRows = scopes.stream().mapToLong(RowScope::keysWithRows).sum();
  }

  /** Throws {@link RowsException} if the column is the wrong one. */
  public void run() {
    if (inScope < FEWEST_KEYS || isNamedAsTheKey(layout.routeKey())) {
      return;
    }
    List<ColumnPair> alternatives = layout.compared().stream().filter(this::isAlternative).toList();
    boolean suspectCounter = manyKeysLackRows() && mayBeCounted();
    if (alternatives.isEmpty() && !suspectCounter) {
      return;
    }
    Map<Boolean, Surveyed> own = new ConcurrentHashMap<>();
    sides.inParallel(ofLegacy -> own.put(ofLegacy, checkAlternatives(alternatives, ofLegacy)));
    if (suspectCounter && isACounterThatKeysRunPast(requireNonNull(own.get(false)))) {
      throw wrongColumn(
          "it counts rows, and meets only %s of %s keys; set route_key to the column that holds the key"
              .formatted(withRows, inScope));
    }
  }

  /** Throws if another column holds the keys. Returns the side's {@code route_key} values. */
  private Surveyed checkAlternatives(List<ColumnPair> alternatives, boolean ofLegacy) {
    List<Surveyed> columns = survey(alternatives, ofLegacy);
    Surveyed own = columns.get(0);
    for (Surveyed alternative : columns.subList(1, columns.size())) {
      if (contradictsByName(alternative, own)
          || (manyKeysLackRows() && holdsMoreKeys(alternative, own))) {
        String name = alternative.field().name();
        throw wrongColumn(name + " does; write route_key: " + name);
      }
    }
    return own;
  }

  private RowsException wrongColumn(String reason) {
    return new RowsException(
        "the route_key column %s does not seem to hold the route's key: %s"
            .formatted(layout.routeKey().name(), reason));
  }

  private boolean manyKeysLackRows() {
    return withRows < NEARLY_ALL * inScope;
  }

  /** Whether the column may be a counter. Reported rows are all this route's, so should be keys. */
  private boolean mayBeCounted() {
    return isRowId(layout.routeKey()) || layout.routeKey().shadow().encoding() == Encoding.REPORTED;
  }

  private boolean isAlternative(ColumnPair field) {
    if (field.equals(layout.routeKey()) || isRowId(field)) {
      return false;
    }
    boolean mayBeNumber =
        field.legacy().encoding().isNumber() || field.legacy().encoding() == Encoding.TAGGED;
    boolean plausible =
        layout.key().contains(field)
            || KEY_NAME.matcher(GeneratedValues.snakeCase(field.name())).find()
            || (mayBeNumber && isRowId(layout.routeKey()));
    return isNamedAsTheKey(field) || (plausible && manyKeysLackRows());
  }

  private static boolean isRowId(ColumnPair field) {
    return field.name().equalsIgnoreCase(ROW_ID);
  }

  /** A bare {@code id} or {@code number} does not count, since many tables have their own. */
  private boolean isNamedAsTheKey(ColumnPair field) {
    String name = GeneratedValues.snakeCase(field.name());
    return !isRowId(field)
        && (keyName.equals(name)
            || (keyName.endsWith("_" + name) && !KEY_NAME.matcher(name).matches()));
  }

  /** In a large table every key may equal some id by accident, so only the name shows the error. */
  private boolean contradictsByName(Surveyed alternative, Surveyed own) {
    if (!isNamedAsTheKey(alternative.field()) || !config.routeKey().equals(config.key().get(0))) {
      return false;
    }
    Set<String> missed = new HashSet<>();
    for (int row = 0; row < alternative.values().size(); row++) {
      String value = alternative.values().get(row);
      if (value != null && isKey(value) && !value.equals(own.values().get(row))) {
        missed.add(value);
      }
    }
    return missed.size() >= FEWEST_KEYS;
  }

  /** Compares both columns over the newest rows, as far back as the other mostly holds keys. */
  private boolean holdsMoreKeys(Surveyed alternative, Surveyed own) {
    int rows = 0;
    int sampled = 0;
    int held = 0;
    for (int row = 0; row < alternative.values().size(); row++) {
      String value = alternative.values().get(row);
      sampled += value != null && isSampled(value) ? 1 : 0;
      if (value != null && isKey(value) && ++held >= MOSTLY * sampled) {
        rows = row + 1;
      }
    }
    List<String> alternativeKeys = keysAmong(alternative, rows);
    List<String> ownKeys = keysAmong(own, rows);
    int distinct = Set.copyOf(alternativeKeys).size();
    long toBeat = sawEveryKeyWithRows(own) ? withRows : Set.copyOf(ownKeys).size();
    // If keys start at 1, a line number equals a key on every row, but has few distinct values.
    boolean ownIsNarrow =
        toBeat * FAR_MORE < distinct && distinct >= MOSTLY * Math.min(inScope, rows);
    return distinct >= FEWEST_KEYS
        && toBeat < NEARLY_ALL * distinct
        && (ownIsNarrow || ownKeys.size() < NEARLY_ALL * alternativeKeys.size());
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
    long nonKeys = values.stream().filter(value -> isSampled(value) && !isKey(value)).count();
    long keysBeyond = inScope - withRows - keysInGaps;
    return keysBeyond > (1 - NEARLY_ALL) * inScope
        && nonKeys >= Math.max(FEWEST_KEYS, (1 - NEARLY_ALL) * withRows);
  }

  private List<Surveyed> survey(List<ColumnPair> alternatives, boolean ofLegacy) {
    List<Surveyed> surveyed =
        Stream.concat(Stream.of(layout.routeKey()), alternatives.stream())
            .map(field -> new Surveyed(field, new ArrayList<>()))
            .toList();
    List<SourceColumn> columns =
        surveyed.stream().map(each -> each.field().column(ofLegacy)).toList();
    SourceColumn own = columns.get(0);
    boolean ordered = own.encoding().isNumber() || own.encoding() == Encoding.TAGGED;
    sides
        .source(ofLegacy)
        .survey(
            columns,
            ordered ? own : null,
            Math.min(SURVEYED_ROWS, SURVEYED_VALUES / columns.size()),
            bytes -> {
              PackedRow row = new PackedRow(bytes);
              for (int at = 0; at < columns.size(); at++) {
                surveyed.get(at).values().add(asKey(row.value(at, columns.get(at))));
              }
            });
    return surveyed;
  }

  private static @Nullable String asKey(Value value) {
    String folded = KeyFolding.folded(value);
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
