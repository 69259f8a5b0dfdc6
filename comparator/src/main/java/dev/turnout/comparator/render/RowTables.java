package dev.turnout.comparator.render;

import dev.turnout.comparator.render.Page.Part;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.ChangesReport;
import dev.turnout.comparator.report.LiveSide;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RowsReport;
import dev.turnout.rows.split.ChangeSplit;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Builds the report's tables for one comparison of rows, effects or changes. */
record RowTables(Report report, String route, LiveSide live) {
  Stream<Part> of(RowsReport rows, String noun) {
    List<Stream<Part>> parts = new ArrayList<>();
    parts.add(Stream.ofNullable(rows.problem()).map(Page.Remark::new));
    if (rows.matched() != null) {
      Grid counts =
          new Grid()
              .with(
                  Style.NUMBER,
                  "Matched",
                  "Mismatched",
                  live.in("Only legacy"),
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
    parts.add(uneven(rows.uneven()));
    parts.add(
        differences(
            noun.equals("rows") ? "Column" : "Field", rows.differences(), rows.suggestions()));
    if (rows.uneven().isEmpty() || report.valuesShown()) {
      parts.add(examples(noun + " only on " + live.words(), rows.onlyLegacyExamples()));
      parts.add(examples(noun + " only on the shadow", rows.onlyShadowExamples()));
    }
    if (rows.split() != null) {
      parts.add(groups(rows.split()));
    }
    boolean flagged = rows.split() != null && !rows.split().flags().isEmpty();
    if (flagged || rows.differing() > 0) {
      parts.add(howToFind());
    }
    return parts.stream().flatMap(part -> part);
  }

  Stream<Part> of(ChangesReport changes) {
    List<Stream<Part>> parts = new ArrayList<>();
    if (changes.compared() + changes.notComparable() > 0) {
      Grid counts = new Grid().with(Style.NUMBER, "Matched", "Mismatched", "Not comparable");
      counts.row(changes.matched(), Grid.alarming(changes.mismatched()), changes.notComparable());
      parts.add(counts.table(""));
    }
    parts.add(changes.omissions().stream().map(Page.Remark::new));
    parts.add(differences("Column or call", changes.differences(), changes.suggestions()));
    if (changes.mismatched() > 0) {
      parts.add(howToFind());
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

  private Stream<Part> howToFind() {
    String since = " --since " + report.from().truncatedTo(ChronoUnit.SECONDS);
    return report.valuesShown()
        ? Stream.empty()
        : Stream.of(
            new Page.Remark(
                "Values and keys are masked. To find an example's row, give its message to `turnout export %s MESSAGE%s`, which prints the key and both results. To unmask all, run `turnout compare %s%s --until %s --show-values`."
                    .formatted(
                        route, since, route, since, report.to().truncatedTo(ChronoUnit.SECONDS))));
  }

  private Stream<Part> uneven(List<RowsReport.Uneven> types) {
    Grid grid =
        new Grid()
            .with(Style.CODE, "Type")
            .with(Style.NUMBER, "Messages", "On " + live.words(), "On the shadow")
            .with(Style.PROSE, "Difference");
    types.forEach(
        type ->
            grid.row(
                type.type(), type.messages(), type.legacy(), type.shadow(), type.explanation()));
    return Stream.concat(
        grid.table(""),
        types.stream()
            .flatMap(type -> examples(type.type() + ", " + type.explanation(), type.examples())));
  }

  private Stream<Part> differences(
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

  private Stream<Part> examples(String title, List<RowsReport.Example> examples) {
    Grid grid =
        new Grid()
            .with(Style.CODE, "Message", "Trace", "Key", live.title(), "Shadow")
            .with(Style.PROSE, "Difference");
    for (RowsReport.Example example : examples) {
      String key =
          example.key().entrySet().stream()
              .map(column -> column.getKey() + "=" + column.getValue())
              .collect(Collectors.joining(", "));
      // A masked key finds nothing.
      grid.row(
          example.messageId(),
          example.traceId(),
          report.valuesShown() ? key : null,
          example.legacy(),
          example.shadow(),
          example.shape());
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
