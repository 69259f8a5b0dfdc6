package dev.turnout.comparator.report;

import dev.turnout.rows.split.ChangeSplit;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What capture shows. The counts are of messages.
 *
 * @param reasons why messages were not comparable, the commonest first
 * @param split null unless the candidate's changes were judged against legacy's
 */
public record ChangesReport(
    long matched,
    long mismatched,
    long notComparable,
    List<RowsReport.NotCompared> reasons,
    List<RowsReport.Difference> differences,
    List<String> suggestions,
    ChangeSplit.@Nullable Result split) {
  public long compared() {
    return matched + mismatched;
  }

  /** Adds the comparison with the other live side. */
  public ChangesReport plus(ChangesReport other) {
    Map<String, RowsReport.NotCompared> byReason = new LinkedHashMap<>();
    for (RowsReport.NotCompared left : RowsReport.both(reasons, other.reasons)) {
      byReason.merge(
          left.reason(),
          left,
          (one, more) ->
              new RowsReport.NotCompared(
                  one.reason(), one.explanation(), one.count() + more.count()));
    }
    return new ChangesReport(
        matched + other.matched,
        mismatched + other.mismatched,
        notComparable + other.notComparable,
        byReason.values().stream()
            .sorted(Comparator.comparingLong(RowsReport.NotCompared::count).reversed())
            .toList(),
        RowsReport.both(differences, other.differences),
        RowsReport.both(suggestions, other.suggestions).stream().distinct().toList(),
        split);
  }

  public static String sentence(ChangeSplit.Difference found) {
    return "%s%s: %s."
        .formatted(
            found.name(),
            found.jobType().isEmpty() ? "" : " in " + found.jobType(),
            found.summary());
  }

  /** A sentence on the messages that were not comparable, if there are any. */
  public Optional<String> omissions() {
    return reasons.isEmpty()
        ? Optional.empty()
        : Optional.of(
            reasons.stream()
                .map(
                    reason ->
                        ReportText.count(reason.count(), "message")
                            + ", as "
                            + reason.explanation())
                .collect(Collectors.joining("; ", "Not comparable: ", ".")));
  }
}
