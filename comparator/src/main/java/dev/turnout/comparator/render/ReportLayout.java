package dev.turnout.comparator.render;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.render.Page.Part;
import dev.turnout.comparator.render.Page.Section;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.store.tables.HistoryEntry;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Decides what a report shows, and in what order: the verdict and its reasons come first. */
public final class ReportLayout {
  private final RouteReport route;
  private final DateTimeFormatter times;
  private final boolean valuesShown;

  private ReportLayout(RouteReport route, DateTimeFormatter times, boolean valuesShown) {
    this.route = route;
    this.times = times;
    this.valuesShown = valuesShown;
  }

  public static Page of(Report report) {
    DateTimeFormatter times = times(report.zone());
    String zone = report.zone().getId().equals("Z") ? "UTC" : report.zone().getId();
    return new Page(
        "Turnout report: " + report.verdict().label(),
        times.format(report.from()) + " to " + times.format(report.to()) + " " + zone,
        report.routes().entrySet().stream()
            .sorted(
                Comparator.comparing(
                    route -> route.getValue().verdict(), Comparator.reverseOrder()))
            .map(
                route ->
                    new ReportLayout(route.getValue(), times, report.valuesShown())
                        .chapter(route.getKey()))
            .toList());
  }

  public static DateTimeFormatter times(ZoneId zone) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(zone);
  }

  /** The charts and differences of a route, for a page that shows the rest live. */
  public static List<Section> excerpt(Report report, String name) {
    RouteReport route = requireNonNull(report.routes().get(name));
    ReportLayout layout = new ReportLayout(route, times(report.zone()), report.valuesShown());
    List<Section> sections = new ArrayList<>();
    sections.add(section("Over time", Chart.of(route, layout.times)));
    sections.add(section("Differences", points(route.findings())));
    sections.addAll(layout.rowsAndEffects());
    sections.removeIf(section -> section.parts().isEmpty());
    return sections;
  }

  private List<Section> rowsAndEffects() {
    List<Section> sections = new ArrayList<>();
    if (route.changes() != null) {
      sections.add(section("Changes and calls", RowTables.of(route.changes(), valuesShown)));
    }
    route
        .rows()
        .forEach(
            (table, rows) ->
                sections.add(section("Rows: " + table, RowTables.of(rows, "rows", valuesShown))));
    if (route.effects() != null) {
      sections.add(section("Effects", RowTables.of(route.effects(), "effects", valuesShown)));
    }
    return sections;
  }

  private Page.Chapter chapter(String name) {
    MessageTables messages = new MessageTables(route, times);
    JobTypeTables jobTypes = new JobTypeTables(route);
    List<Section> sections = new ArrayList<>();
    sections.add(section("Differences", points(route.findings())));
    sections.add(section("Limits", limits(route.checks(), times)));
    sections.add(section("Limits that legacy would keep", proposals()));
    sections.add(section("What the evidence does not cover", points(route.notes())));
    sections.add(section("Over time", Chart.of(route, times)));
    sections.add(section("Messages", messages.accounting()));
    sections.add(section("Message by message", messages.pairs()));
    sections.addAll(rowsAndEffects());
    sections.add(section("Job types", jobTypes.outcomes()));
    sections.add(section("Time and memory", jobTypes.costs()));
    sections.add(section("Lines that held no outcome", messages.badLines()));
    sections.add(section("Since the last report", sinceLastReport()));
    sections.add(section("Changes in the period", history(route.history(), times)));
    sections.removeIf(section -> section.parts().isEmpty());
    return new Page.Chapter(
        name,
        route.verdict().label(),
        route.summary(),
        route.checks().stream()
            .filter(check -> check.status() != Verdict.PASS)
            .map(Check::detail)
            .toList(),
        sections);
  }

  public static Section section(String title, Stream<Part> parts) {
    return new Section(title, parts.toList());
  }

  static Stream<Part> points(List<String> sentences) {
    return sentences.isEmpty() ? Stream.empty() : Stream.of(new Page.Points(sentences));
  }

  public static Stream<Part> limits(List<Check> checks, DateTimeFormatter times) {
    Grid grid =
        new Grid()
            .with(Style.WORD, "Status", "Check", "Side")
            .with(Style.NUMBER, "Observed", "Limit")
            .with(Style.WORD, "Worst window from")
            .with(Style.PROSE, "Evidence");
    for (Check check : checks) {
      Instant from = check.windowFrom();
      grid.row(
          Grid.label(check.status().label()),
          check.name(),
          check.side() == null ? null : Grid.label(check.side().label()),
          check.unit().show(check.observed()),
          check.limit() == null ? null : check.unit().show(check.limit()),
          from == null || Objects.equals(check.observed(), 0.0) ? null : times.format(from),
          check.detail());
    }
    return grid.table("");
  }

  private Stream<Part> proposals() {
    return route.proposedLimits().isEmpty()
        ? Stream.empty()
        : Stream.concat(
            Stream.of(
                new Page.Remark(
                    "The new consumer is judged against legacy. To hold it to fixed figures as well, which a shared outage trips too, write these under `abort`:")),
            points(route.proposedLimits()));
  }

  private Stream<Part> sinceLastReport() {
    List<String> lines = route.sinceLastReport();
    return lines.isEmpty()
        ? Stream.empty()
        : Stream.concat(
            Stream.of(new Page.Remark(lines.get(0))), points(lines.subList(1, lines.size())));
  }

  public static Stream<Part> history(List<HistoryEntry> changes, DateTimeFormatter times) {
    Grid grid =
        new Grid()
            .with(Style.WORD, "Time")
            .with(Style.NUMBER, "Share", "Mirror")
            .with(Style.PROSE, "Change");
    for (HistoryEntry change : changes) {
      grid.row(
          times.format(change.at()),
          change.share().toPlainString() + "%",
          change.mirror().toPlainString() + "%",
          change.text());
    }
    return grid.table("");
  }
}
