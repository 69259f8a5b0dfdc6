package dev.turnout.rows;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The result of comparing two sets of rows or effects. Users' values appear only in {@link
 * ShownValue} and {@link Example#routeKey}.
 *
 * @param matched pairs that are equal
 * @param mismatched pairs that share a key and differ
 * @param pending rows that differ or have no partner while a side is still working on their key
 * @param notCompared rows that differ or have no partner, and that their key's earlier messages may
 *     explain; a pair counts once
 * @param differences the largest group first; a pair counts once for each column that differs
 * @param uneven the effects without a partner, by type; empty for tables
 * @param differingKeys read through {@link #differingRowsOf}
 */
public record RowResult(
    long matched,
    long mismatched,
    long onlyLegacy,
    long onlyShadow,
    long pending,
    Map<NotCompared, Long> notCompared,
    List<Difference> differences,
    List<UnevenEffect> uneven,
    List<Example> onlyLegacyExamples,
    List<Example> onlyShadowExamples,
    List<Suggestion> suggestions,
    DifferingKeys differingKeys) {

  /** Zero means that the comparison is inconclusive. */
  public long compared() {
    return matched + differing();
  }

  /** The rows that were not compared, but may be the shadow's fault. */
  public long inDoubt() {
    return notCompared.entrySet().stream()
        .filter(left -> left.getKey() != NotCompared.OLDER)
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  public long differing() {
    return mismatched + onlyLegacy + onlyShadow;
  }

  /**
   * How many rows of a message's key differ or have no partner; a pair counts once. Only the first
   * 2,000,000 such rows are known, and no effects.
   */
  public int differingRowsOf(String messageKey) {
    return differingKeys.rowsOf(messageKey);
  }

  /**
   * The line that accepts every difference, such as {@code ignore: [id, created_at]}, to be merged
   * with what the comparison already ignores. Null unless all that differs looks generated.
   */
  public @Nullable String acceptance() {
    if (differences.isEmpty()
        || onlyLegacy + onlyShadow > 0
        || !differences.stream().allMatch(Difference::generated)) {
      return null;
    }
    return differences.stream()
        .map(difference -> setting(difference.column()))
        .distinct()
        .collect(Collectors.joining(", ", "ignore: [", "]"));
  }

  /** A column as the configuration names it. */
  private static String setting(String name) {
    return name.matches("[\\w.]+") ? name : "'" + name.replace("'", "''") + "'";
  }

  /**
   * The pairs that differ in one column for one cause.
   *
   * @param detail such as "shadow is 2h later"; never a value; may be empty
   * @param generated its column differs on nearly every pair, in what look like ids, tokens or
   *     times of writing
   */
  public record Difference(
      String column,
      DifferenceCause cause,
      String detail,
      long count,
      List<Example> examples,
      boolean generated) {}

  /**
   * A differing pair, or a row without a partner. Long values are cut short.
   *
   * @param routeKey finds the messages behind it; for effects, the caller's name for the message
   * @param legacy by column; empty when only the shadow has the row
   */
  public record Example(
      @Nullable String routeKey,
      Map<String, ShownValue> key,
      Map<String, ShownValue> legacy,
      Map<String, ShownValue> shadow) {}

  /** A column that differs on nearly every pair, and what to write in the configuration for it. */
  public record Suggestion(String column, long differing, String advice) {}
}
