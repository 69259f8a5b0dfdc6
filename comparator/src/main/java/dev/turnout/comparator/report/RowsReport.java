package dev.turnout.comparator.report;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One comparison of rows, or that of effects. The counts are null when it was not made.
 *
 * @param pending rows whose key a side is still working on
 * @param notCompared rows that differ or stand alone, and that their key's past may explain
 * @param coverage the part of the messages finished on both sides whose key could be compared
 * @param problem why a read failed
 * @param uneven the effects or reported rows without a partner, by type; empty for tables
 * @param split how the two groups of keys compare in a live split
 */
public record RowsReport(
    @Nullable Long matched,
    @Nullable Long mismatched,
    @Nullable Long onlyLegacy,
    @Nullable Long onlyShadow,
    @Nullable Long pending,
    List<NotCompared> notCompared,
    @Nullable Double coverage,
    @Nullable String problem,
    List<Difference> differences,
    List<Uneven> uneven,
    List<Example> onlyLegacyExamples,
    List<Example> onlyShadowExamples,
    List<String> suggestions,
    @Nullable Groups split) {

  /**
   * The pairs that differ in one column for one cause.
   *
   * @param cause a label for programs; {@code explanation} is for people
   */
  public record Difference(
      String column, String cause, String explanation, long count, List<Example> examples) {}

  /**
   * The messages in which one side had more effects of a type than the other.
   *
   * @param legacy how many of them legacy had in those messages, and {@code shadow} likewise
   * @param explanation such as "twice by the shadow and once by legacy"
   */
  public record Uneven(
      String type,
      long messages,
      long legacy,
      long shadow,
      String explanation,
      List<Example> examples) {}

  /** {@code reason} is a label for programs; {@code explanation} follows the count. */
  public record NotCompared(String reason, String explanation, long count) {}

  /**
   * Values are masked unless the report shows them. A side that lacks the row is null.
   *
   * @param shape how the two values differ, in words that give neither away
   */
  public record Example(
      Map<String, String> key,
      @Nullable String legacy,
      @Nullable String shadow,
      @Nullable String shape,
      @Nullable String messageId,
      @Nullable String traceId) {}

  /** The comparison of a live split: the rows of legacy's keys against the candidate's. */
  public record Groups(long legacyRows, long candidateRows, List<Flag> flags) {}

  /** A column in which the groups differ by more than chance. */
  public record Flag(
      String column, String kind, String summary, List<String> legacy, List<String> candidate) {}

  /** A sentence on the rows that were not compared, if there are any. */
  public Optional<String> omissions() {
    return notCompared.isEmpty()
        ? Optional.empty()
        : Optional.of(
            notCompared.stream()
                .map(left -> ReportText.count(left.count(), "row") + " " + left.explanation())
                .collect(Collectors.joining("; ", "Not compared: ", ".")));
  }

  /** Adds the same message-by-message comparison with the other live side. */
  public RowsReport plus(RowsReport other) {
    return new RowsReport(
        sum(matched, other.matched),
        sum(mismatched, other.mismatched),
        sum(onlyLegacy, other.onlyLegacy),
        sum(onlyShadow, other.onlyShadow),
        pending,
        notCompared,
        coverage,
        problem,
        both(differences, other.differences),
        both(uneven, other.uneven),
        both(onlyLegacyExamples, other.onlyLegacyExamples),
        both(onlyShadowExamples, other.onlyShadowExamples),
        both(suggestions, other.suggestions).stream().distinct().toList(),
        split);
  }

  private static long sum(@Nullable Long... counts) {
    return Stream.of(counts).mapToLong(count -> count == null ? 0 : count).sum();
  }

  static <T> List<T> both(List<T> one, List<T> other) {
    return Stream.concat(one.stream(), other.stream()).toList();
  }

  public long differing() {
    return sum(mismatched, onlyLegacy, onlyShadow);
  }

  public long compared() {
    return differing() + sum(matched);
  }
}
