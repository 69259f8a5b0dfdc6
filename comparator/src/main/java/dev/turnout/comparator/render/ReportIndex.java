package dev.turnout.comparator.render;

import dev.turnout.comparator.render.Page.Style;
import java.time.LocalDate;
import java.util.List;
import java.util.stream.Stream;

/** Renders the list of past reports. */
public final class ReportIndex {
  /** One route in one report. {@code severity} and {@code headline} are empty if it has none. */
  public record Line(
      LocalDate date,
      String file,
      String route,
      String severity,
      String headline,
      String verdict,
      String share,
      String summary) {}

  private ReportIndex() {}

  public static Stream<Page.Part> table(List<Line> lines, String folder) {
    Grid grid =
        new Grid()
            .with(Style.WORD, "Report", "Route")
            .with(Style.PROSE, "State")
            .with(Style.WORD, "Verdict")
            .with(Style.NUMBER, "Share")
            .with(Style.PROSE, "Summary");
    for (Line line : lines) {
      grid.row(
          new Page.Cell(line.date().toString(), "", folder + line.file()),
          line.route(),
          new Page.Cell(line.headline(), line.severity(), ""),
          // A green pass would outshout a problem beside it, such as a rollback.
          line.severity().isEmpty() ? Grid.label(line.verdict()) : line.verdict(),
          line.share(),
          line.summary());
    }
    return grid.table("");
  }

  public static String html(List<Line> lines) {
    Page.Section all = ReportLayout.section("", table(lines, ""));
    return Html.of(
        new Page(
            "Turnout reports",
            "Newest first. The share is the one in effect at the end of each day.",
            List.of(),
            List.of(new Page.Chapter("", null, List.of(all)))));
  }
}
