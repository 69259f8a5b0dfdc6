package dev.turnout.rows.pairing;

import dev.turnout.messages.Side;
import dev.turnout.rows.DifferenceCause;
import dev.turnout.rows.DifferingKeys;
import dev.turnout.rows.NotCompared;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.RowResult.Difference;
import dev.turnout.rows.RowResult.Example;
import dev.turnout.rows.RowResult.Suggestion;
import dev.turnout.rows.values.Diagnosis;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Counts results, and groups mismatches by column and cause, in bounded memory. */
public final class DifferenceTally {
  public static final int EXAMPLE_CHARS = 1000;

  private static final int EXAMPLES = 3;
  private static final int MAX_GROUPS = 2000;
  private static final long MAX_KEPT_CHARS = 4 << 20;
  private static final int FEWEST_PAIRS_TO_SUGGEST = 3;
  private static final double NEARLY_ALL = 0.9;
  private static final Label OVERFLOW = new Label("(other columns)", DifferenceCause.VALUE, "");

  private record Label(String column, DifferenceCause cause, String detail) {}

  private static final class Group {
    final List<Example> examples = new ArrayList<>();
    long count;
    long generated;

    /** The offset between the two sides' times, if it is the same in every pair. */
    @Nullable Duration offset;
  }

  private final Map<Label, Group> groups = new HashMap<>();
  private final UnevenTally uneven = new UnevenTally();
  private final Group onlyLegacy = new Group();
  private final Group onlyShadow = new Group();
  private final Map<NotCompared, Long> notCompared = new EnumMap<>(NotCompared.class);
  private long matched;
  private long mismatched;
  private long pending;
  private long keptChars;

  public void matched(long pairs) {
    matched += pairs;
  }

  public void pending(long rows) {
    pending += rows;
  }

  public void notCompared(NotCompared why, long rows) {
    if (rows > 0) {
      notCompared.merge(why, rows, Long::sum);
    }
  }

  public void alone(boolean legacy, Supplier<Example> example) {
    count(legacy ? onlyLegacy : onlyShadow, example);
  }

  /** Notes how many effects of a type each side had in a message where some are {@link #alone}. */
  public void uneven(String message, String type, long legacy, long shadow) {
    uneven.add(message, type, legacy, shadow);
  }

  public void mismatched(Map<String, Diagnosis> byColumn, Supplier<Example> example) {
    mismatched++;
    byColumn.forEach(
        (column, diagnosis) -> {
          Label label = new Label(column, diagnosis.cause(), diagnosis.detail());
          boolean room = groups.size() < MAX_GROUPS || groups.containsKey(label);
          Group group = groups.computeIfAbsent(room ? label : OVERFLOW, unused -> new Group());
          boolean same = group.count == 0 || Objects.equals(group.offset, diagnosis.offset());
          group.offset = same ? diagnosis.offset() : null;
          group.generated += diagnosis.generated() ? 1 : 0;
          count(group, example);
        });
  }

  /**
   * @param pairsWith the number of pairs that have a column
   * @param reference the side that stands in legacy's place
   */
  public RowResult result(
      ToLongFunction<String> pairsWith, Side reference, DifferingKeys differingKeys) {
    Map<String, Long> generated = new HashMap<>();
    groups.forEach((label, group) -> generated.merge(label.column(), group.generated, Long::sum));
    // A generated value differs every time. An id that is wrong now and then is a fault.
    generated
        .entrySet()
        .removeIf(
            column ->
                column.getValue()
                    < Math.max(1, NEARLY_ALL * pairsWith.applyAsLong(column.getKey())));
    List<Difference> differences =
        groups.entrySet().stream()
            .map(
                entry ->
                    difference(
                        entry.getKey(),
                        entry.getValue(),
                        reference,
                        generated.containsKey(entry.getKey().column())))
            .sorted(
                Comparator.comparingLong((Difference difference) -> -difference.count())
                    .thenComparing(Difference::column)
                    .thenComparing(Difference::cause)
                    .thenComparing(Difference::detail))
            .toList();
    List<Suggestion> suggestions = new ArrayList<>();
    differences.stream()
        .collect(Collectors.groupingBy(Difference::column, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (column, causes) -> {
              long differing = causes.stream().mapToLong(Difference::count).sum();
              long pairs = pairsWith.applyAsLong(column);
              if (pairs >= FEWEST_PAIRS_TO_SUGGEST && differing >= NEARLY_ALL * pairs) {
                suggestions.add(new Suggestion(column, differing, advice(causes.get(0))));
              }
            });
    return new RowResult(
        matched,
        mismatched,
        onlyLegacy.count,
        onlyShadow.count,
        pending,
        Collections.unmodifiableMap(new EnumMap<>(notCompared)),
        differences,
        uneven.result(),
        List.copyOf(onlyLegacy.examples),
        List.copyOf(onlyShadow.examples),
        List.copyOf(suggestions),
        differingKeys);
  }

  public long differing() {
    return mismatched + onlyLegacy.count + onlyShadow.count;
  }

  public long pairs() {
    return matched + mismatched;
  }

  private static Difference difference(
      Label label, Group group, Side reference, boolean generated) {
    DifferenceCause cause = label.cause();
    String detail = label.detail().replace(Side.LEGACY.label(), reference.label());
    if (cause == DifferenceCause.TIME && group.count > 1 && group.offset != null) {
      cause = DifferenceCause.TIME_OFFSET;
      detail = Diagnosis.offset(group.offset).detail();
    }
    return new Difference(
        label.column(), cause, detail, group.count, List.copyOf(group.examples), generated);
  }

  private static String advice(Difference commonest) {
    if (commonest.generated()) {
      return switch (commonest.cause()) {
        case TIME, TIME_OFFSET ->
            "If it is the time of writing, give it a tolerance such as 1m, or add it to ignore.";
        default -> "If it is generated, like an id or a token, add it to ignore.";
      };
    }
    return switch (commonest.cause()) {
      case MISSING_COLUMN ->
          "If it has another name there, add it to rename; otherwise this looks like a fault.";
      case TIME_PRECISION -> "If fractions of a second do not matter, give it a tolerance of 1s.";
      case TIME_OFFSET -> "Check each side's zone; if those are right, this looks like a fault.";
      case NUMBER_FORMAT -> "If it holds numbers, give it a tolerance of 0 to compare it as such.";
      default -> "This looks like a fault in a consumer.";
    };
  }

  private void count(Group group, Supplier<Example> supplier) {
    group.count++;
    if (group.examples.size() < EXAMPLES && keptChars < MAX_KEPT_CHARS) {
      Example example = supplier.get();
      group.examples.add(example);
      keptChars +=
          Stream.concat(example.legacy().values().stream(), example.shadow().values().stream())
              .mapToLong(shown -> 100 + shown.text(true).length())
              .sum();
    }
  }
}
