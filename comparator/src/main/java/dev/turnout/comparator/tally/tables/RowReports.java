package dev.turnout.comparator.tally.tables;

import dev.turnout.capture.NotComparable;
import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.rows.DifferenceCause;
import dev.turnout.rows.RowResult;
import dev.turnout.rows.ShownValue;
import dev.turnout.rows.SplitResult;
import dev.turnout.rows.UnevenEffect;
import dev.turnout.rows.changes.ChangeComparer;
import dev.turnout.rows.effects.EffectComparer;
import dev.turnout.rows.split.ChangeSplit;
import dev.turnout.rows.values.DifferenceShape;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Converts row comparison results for the report: masks values, and adds message ids. */
public record RowReports(
    boolean showValues, Function<String, WorkedKeys.@Nullable Origin> origins, LiveSide live) {
  private static final int LONE_COLUMNS = 6;

  static Set<String> routeKeys(@Nullable RowResult result) {
    return result == null
        ? Set.of()
        : Stream.concat(
                result.differences().stream().map(RowResult.Difference::examples),
                Stream.of(result.onlyLegacyExamples(), result.onlyShadowExamples()))
            .flatMap(List::stream)
            .flatMap(example -> Stream.ofNullable(example.routeKey()))
            .collect(Collectors.toSet());
  }

  public RowsReport of(
      @Nullable RowResult rows,
      @Nullable Double coverage,
      @Nullable SplitResult split,
      @Nullable String problem) {
    RowsReport.Groups groups =
        split == null
            ? null
            : new RowsReport.Groups(
                split.legacyRows(),
                split.candidateRows(),
                split.flags().stream().map(this::flag).toList());
    if (rows == null) {
      return new RowsReport(
          null, null, null, null, null, List.of(), null, problem, List.of(), List.of(), List.of(),
          List.of(), List.of(), groups);
    }
    return new RowsReport(
        rows.matched(),
        rows.mismatched(),
        rows.onlyLegacy(),
        rows.onlyShadow(),
        rows.pending(),
        rows.notCompared().entrySet().stream()
            .map(
                left ->
                    new RowsReport.NotCompared(
                        left.getKey().label(), left.getKey().words(), left.getValue()))
            .toList(),
        coverage,
        problem,
        rows.differences().stream().map(this::difference).toList(),
        rows.uneven().stream().map(this::uneven).toList(),
        rows.onlyLegacyExamples().stream()
            .map(e -> example(e, whole(e.legacy()), null, null))
            .toList(),
        rows.onlyShadowExamples().stream()
            .map(e -> example(e, null, whole(e.shadow()), null))
            .toList(),
        rows.suggestions().stream().map(RowReports::suggestion).toList(),
        groups);
  }

  public ChangesReport of(ChangeComparer comparer, ChangeSplit.@Nullable Result split) {
    RowResult result = comparer.result();
    Map<NotComparable, Long> reasons = comparer.notComparable();
    return new ChangesReport(
        result.matched(),
        result.mismatched(),
        reasons.values().stream().mapToLong(count -> count).sum(),
        reasons.entrySet().stream()
            .sorted(Map.Entry.<NotComparable, Long>comparingByValue().reversed())
            .map(
                reason ->
                    new RowsReport.NotCompared(
                        reason.getKey().label(), reason.getKey().words(), reason.getValue()))
            .toList(),
        result.differences().stream().map(this::change).toList(),
        result.differences().stream()
            .filter(RowResult.Difference::generated)
            .map(RowResult.Difference::column)
            .distinct()
            .map(
                column ->
                    column
                        + " differs nearly every time. If each run draws its own, add it to `capture.ignore`.")
            .toList(),
        split);
  }

  /** These two causes have a detail that says it all. */
  private RowsReport.Difference change(RowResult.Difference found) {
    RowsReport.Difference usual = difference(found);
    return found.cause() == DifferenceCause.MOVEMENT || found.cause() == DifferenceCause.ONE_SIDED
        ? new RowsReport.Difference(
            usual.column(), usual.cause(), live.in(found.detail()), usual.count(), usual.examples())
        : usual;
  }

  private static String suggestion(RowResult.Suggestion found) {
    return found.column() + " differs nearly every time. " + found.advice();
  }

  private RowsReport.Difference difference(RowResult.Difference found) {
    String column = found.column();
    return new RowsReport.Difference(
        column,
        found.cause().label(),
        found.cause().words()
            + (found.detail().isEmpty() ? "" : " (" + live.in(found.detail()) + ")"),
        found.count(),
        found.examples().stream().map(pair -> pair(pair, column)).toList());
  }

  private RowsReport.Uneven uneven(UnevenEffect found) {
    return new RowsReport.Uneven(
        found.type(),
        found.messages(),
        found.legacy(),
        found.shadow(),
        live.in(found.words()),
        found.examples().stream().map(pair -> pair(pair, found.type())).toList());
  }

  /** In an effect, a column stands for the same field of every item in a list or a map. */
  private RowsReport.Example pair(RowResult.Example pair, String column) {
    String field =
        Stream.concat(pair.legacy().keySet().stream(), pair.shadow().keySet().stream())
            .filter(name -> name.equals(column) || EffectComparer.columnOf(name).equals(column))
            .filter(name -> !Objects.equals(pair.legacy().get(name), pair.shadow().get(name)))
            .findFirst()
            .orElse(column);
    String name = showValues && column.contains(".*") ? field + "=" : "";
    ShownValue legacy = pair.legacy().get(field);
    ShownValue shadow = pair.shadow().get(field);
    String shape = legacy == null || shadow == null ? null : DifferenceShape.of(legacy, shadow);
    return example(
        pair, name + value(legacy), name + value(shadow), shape == null ? null : live.in(shape));
  }

  private RowsReport.Example example(
      RowResult.Example found,
      @Nullable String legacy,
      @Nullable String shadow,
      @Nullable String shape) {
    Map<String, String> key = new LinkedHashMap<>();
    found.key().forEach((column, value) -> key.put(column, value(value)));
    WorkedKeys.Origin origin = found.routeKey() == null ? null : origins.apply(found.routeKey());
    return new RowsReport.Example(
        key,
        legacy,
        shadow,
        shape,
        origin == null ? null : origin.messageId(),
        origin == null ? null : origin.traceId());
  }

  private RowsReport.Flag flag(SplitResult.Flag flag) {
    return new RowsReport.Flag(
        flag.column(),
        flag.kind().name().toLowerCase(Locale.ROOT),
        flag.summary(),
        flag.legacy().stream().map(this::value).toList(),
        flag.candidate().stream().map(this::value).toList());
  }

  private String whole(Map<String, ShownValue> row) {
    return !showValues
        ? "present"
        : row.entrySet().stream()
            .limit(LONE_COLUMNS)
            .map(column -> column.getKey() + "=" + value(column.getValue()))
            .collect(Collectors.joining(", ", "", row.size() > LONE_COLUMNS ? ", ..." : ""));
  }

  private String value(@Nullable ShownValue value) {
    return value == null ? "absent" : value.text(showValues);
  }
}
