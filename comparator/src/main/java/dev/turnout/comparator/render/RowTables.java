package dev.turnout.comparator.render;

import dev.turnout.comparator.render.Page.Part;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.rows.split.ChangeSplit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the report's tables for one comparison of rows, effects or changes. */
final class RowTables {
  private static final Part MASKED =
      new Page.Remark("Values are masked; turnout compare --show-values shows them.");

  private RowTables() {}

  static Stream<Part> of(RowsReport rows, String noun, boolean valuesShown) {
    List<Stream<Part>> parts = new ArrayList<>();
    parts.add(Stream.ofNullable(rows.problem()).map(Page.Remark::new));
    if (rows.matched() != null) {
      Grid counts =
          new Grid()
              .with(
                  Style.NUMBER,
                  "Matched",
                  "Mismatched",
                  "Only legacy",
                  "Only shadow",
                  "Still being written");
      counts.row(
          rows.matched(),
          Grid.alarming(rows.mismatched()),
          Grid.alarming(rows.onlyLegacy()),
          Grid.alarming(rows.onlyShadow()),
          Objects.equals(rows.pending(), 0L) ? null : rows.pending());
      parts.add(counts.table(""));
    }
    parts.add(rows.omissions().stream().map(Page.Remark::new));
    parts.add(
        differences(
            noun.equals("rows") ? "Column" : "Field", rows.differences(), rows.suggestions()));
    parts.add(examples(noun + " only on legacy", rows.onlyLegacyExamples()));
    parts.add(examples(noun + " only on the shadow", rows.onlyShadowExamples()));
    if (rows.split() != null) {
      parts.add(groups(rows.split()));
    }
    boolean flagged = rows.split() != null && !rows.split().flags().isEmpty();
    if (!valuesShown && (flagged || rows.differing() > 0)) {
      parts.add(Stream.of(MASKED));
    }
    return parts.stream().flatMap(part -> part);
  }

  static Stream<Part> of(ChangesReport changes, boolean valuesShown) {
    List<Stream<Part>> parts = new ArrayList<>();
    if (changes.compared() + changes.notComparable() > 0) {
      Grid counts = new Grid().with(Style.NUMBER, "Matched", "Mismatched", "Not comparable");
      counts.row(changes.matched(), Grid.alarming(changes.mismatched()), changes.notComparable());
      parts.add(counts.table(""));
    }
    parts.add(changes.omissions().stream().map(Page.Remark::new));
    parts.add(differences("Column or call", changes.differences(), changes.suggestions()));
    if (!valuesShown && changes.mismatched() > 0) {
      parts.add(Stream.of(MASKED));
    }
    ChangeSplit.Result split = changes.split();
    if (split != null) {
      parts.add(
          Stream.of(
              new Page.Remark(
                  "Live split: a sample of %s of legacy's against %s of the candidate's, with %s."
                      .formatted(
                          ReportText.count(split.legacyMessages(), "message"),
                          ReportText.number(split.candidateMessages()),
                          ReportText.count(split.differences().size(), "difference")))));
      parts.add(
          ReportLayout.points(split.differences().stream().map(ChangesReport::sentence).toList()));
    }
    return parts.stream().flatMap(part -> part);
  }

  private static Stream<Part> differences(
      String heading, List<RowsReport.Difference> differences, List<String> suggestions) {
    Grid causes =
        new Grid()
            .with(Style.CODE, heading)
            .with(Style.NUMBER, "Differing")
            .with(Style.PROSE, "Likely cause");
    differences.forEach(found -> causes.row(found.column(), found.count(), found.explanation()));
    return Stream.of(
            causes.table(""),
            ReportLayout.points(suggestions),
            differences.stream()
                .flatMap(
                    found ->
                        examples(found.column() + ", " + found.explanation(), found.examples())))
        .flatMap(part -> part);
  }

  private static Stream<Part> examples(String title, List<RowsReport.Example> examples) {
    Grid grid = new Grid().with(Style.CODE, "Key", "Legacy", "Shadow", "Message", "Trace");
    for (RowsReport.Example example : examples) {
      String key =
          example.key().entrySet().stream()
              .map(column -> column.getKey() + "=" + column.getValue())
              .collect(Collectors.joining(", "));
      grid.row(key, example.legacy(), example.shadow(), example.messageId(), example.traceId());
    }
    return grid.examples("Examples: " + title);
  }

  private static Stream<Part> groups(RowsReport.Groups groups) {
    Grid grid =
        new Grid()
            .with(Style.CODE, "Column")
            .with(Style.PROSE, "Difference")
            .with(Style.CODE, "Legacy", "Candidate");
    for (RowsReport.Flag flag : groups.flags()) {
      grid.row(
          flag.column(),
          flag.summary(),
          String.join(", ", flag.legacy()),
          String.join(", ", flag.candidate()));
    }
    String finding =
        groups.flags().isEmpty()
            ? "No column differs by more than chance."
            : "These columns differ by more than chance:";
    String remark =
        "Live split: %s of legacy's keys against %s of the candidate's. %s"
            .formatted(
                ReportText.count(groups.legacyRows(), "row"),
                ReportText.number(groups.candidateRows()),
                groups.legacyRows() == 0 || groups.candidateRows() == 0
                    ? "That is nothing to compare."
                    : finding);
    return Stream.concat(Stream.of(new Page.Remark(remark)), grid.table(""));
  }
}
