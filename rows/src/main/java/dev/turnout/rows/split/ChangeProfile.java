package dev.turnout.rows.split;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.turnout.rows.changes.RowChange;
import dev.turnout.rows.values.GeneratedValues;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** What one live side's sampled messages of one job type changed. */
final class ChangeProfile {
  /**
   * Something that a message may do.
   *
   * @param column empty for something done to whole rows
   * @param deed completes "a message", and holds no value
   * @param value tells apart deeds with the same words
   */
  record Trait(String table, String column, String deed, String value) {
    String name() {
      return column.isEmpty() ? table : table + "." + column;
    }
  }

  private static final int LONGEST_CATEGORY = 40;
  private static final BigDecimal EPOCH_SECONDS = BigDecimal.valueOf(1_000_000_000);

  /** A key's messages share a side and are alike, so tests of chance take one for each key. */
  final Map<Trait, Integer> keysWith = new HashMap<>();

  final Map<Trait, Integer> messagesWith = new HashMap<>();
  final Map<Trait, MagnitudeHistogram> amounts = new HashMap<>();
  final Set<String> keys = new HashSet<>();
  int messages;

  void add(String key, List<RowChange> changes, Set<String> ignore) {
    Set<Trait> traits = new HashSet<>();
    Map<Trait, BigDecimal> sums = new HashMap<>();
    Map<List<Object>, Integer> rows = new HashMap<>();
    for (RowChange change : changes) {
      int count = rows.merge(List.of(change.table(), change.kind()), 1, Integer::sum);
      if (count <= 4 || Integer.bitCount(count) == 1) {
        traits.add(
            new Trait(
                change.table(),
                "",
                change.kind().words() + (count == 1 ? " a row" : " at least " + count + " rows"),
                ""));
      }
      change.changed().stream()
          .filter(
              column -> !ignore.contains(column) && !ignore.contains(change.table() + "." + column))
          .forEach(column -> addColumn(change, column, traits, sums));
    }
    messages++;
    traits.addAll(sums.keySet());
    traits.forEach(trait -> messagesWith.merge(trait, 1, Integer::sum));
    if (keys.add(key)) {
      traits.forEach(trait -> keysWith.merge(trait, 1, Integer::sum));
      sums.forEach(
          (trait, sum) ->
              amounts
                  .computeIfAbsent(trait, added -> new MagnitudeHistogram())
                  .add(MagnitudeHistogram.of(sum.abs().doubleValue()), 1));
    }
  }

  private static void addColumn(
      RowChange change, String column, Set<Trait> traits, Map<Trait, BigDecimal> sums) {
    JsonNode value = requireNonNull(change.after().get(column));
    Function<String, Trait> does = deed -> new Trait(change.table(), column, deed, "");
    BigDecimal number = RowChange.number(value);
    boolean inserts = change.kind() == RowChange.Kind.INSERTS;
    if (value.isNull()) {
      traits.add(does.apply(inserts ? "leaves it null" : "sets it to null"));
      return;
    }
    traits.add(does.apply(inserts ? "fills it" : "changes it"));
    if (change.key().contains(column)
        || change.generated().contains(column)
        || GeneratedValues.isIdName(column)) {
      return;
    }
    BigDecimal amount = inserts ? number : change.movement(column);
    if (amount != null && requireNonNull(number).abs().compareTo(EPOCH_SECONDS) < 0) {
      String deed =
          inserts
              ? (amount.signum() < 0 ? "writes a negative number" : "writes a number")
              : amount.signum() < 0 ? "lowers it" : "raises it";
      sums.merge(does.apply(deed), amount, BigDecimal::add);
    } else if (number == null
        && value.isValueNode()
        && value.asText().length() <= LONGEST_CATEGORY
        && !value.asText().matches("\\d{4}-\\d\\d-.*")) {
      traits.add(new Trait(change.table(), column, "writes one particular value", value.asText()));
    }
  }
}
