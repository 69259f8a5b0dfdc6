package dev.turnout.comparator;

import dev.turnout.comparator.render.Html;
import dev.turnout.comparator.render.Markdown;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.PlainText;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.Report;
import java.util.List;

/** The formats in which a report can be written. */
public enum ReportFormat {
  TEXT("txt"),
  JSON("json"),
  HTML("html"),
  MARKDOWN("md");

  private final String extension;

  ReportFormat(String extension) {
    this.extension = extension;
  }

  String extension() {
    return extension;
  }

  /** The result ends in a line break. */
  public String render(Report report) {
    return render(report, List.of());
  }

  /** HTML and Markdown show the links at the top. */
  public String render(Report report, List<Page.Link> links) {
    return switch (this) {
      case TEXT -> PlainText.of(ReportLayout.of(report, links));
      case JSON -> ReportJson.write(report);
      case HTML -> Html.of(ReportLayout.of(report, links));
      case MARKDOWN -> Markdown.of(ReportLayout.of(report, links));
    };
  }
}
