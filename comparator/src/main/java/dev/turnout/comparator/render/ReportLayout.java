package dev.turnout.comparator.render;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.render.Page.Part;
import dev.turnout.comparator.render.Page.Section;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RolloutReport;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.store.tables.HistoryEntry;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Decides what a report shows, and in what order: the situation, the verdict, the evidence. */
public final class ReportLayout {
  private final Report report;
  private final String name;
  private final RouteReport route;
  private final DateTimeFormatter times;

  private ReportLayout(Report report, String name) {
    this.report = report;
    this.name = name;
    route = requireNonNull(report.routes().get(name));
    times = times(report.zone());
  }

  /** The routes that most need attention come first. */
  public static Page of(Report report, List<Page.Link> links) {
    DateTimeFormatter times = times(report.zone());
    return new Page(
        "Turnout report",
        "%s to %s %s%s. Shares and rollbacks are as at the end of that period."
            .formatted(
                times.format(report.from()),
                times.format(report.to()),
                ReportText.zone(report.zone()),
                clockChange(report)),
        links,
        report.situations().entrySet().stream()
            .sorted(
                Comparator.comparing(
                    route -> route.getValue().severity(), Comparator.reverseOrder()))
            .map(
                route ->
                    new Page.Chapter(
                        route.getKey(),
                        route.getValue(),
                        new ReportLayout(report, route.getKey()).sections()))
            .toList());
  }

  private static String clockChange(Report report) {
    ZoneOffsetTransition change = report.zone().getRules().nextTransition(report.from());
    return change == null || change.getInstant().isAfter(report.to())
        ? ""
        : ", whose clocks went from %s to %s on %s"
            .formatted(
                change.getDateTimeBefore().toLocalTime(),
                change.getDateTimeAfter().toLocalTime(),
                change.getDateTimeBefore().toLocalDate());
  }

  public static DateTimeFormatter times(ZoneId zone) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss", Locale.ROOT).withZone(zone);
  }

  /** The charts and differences of a route, for a page that shows the rest live. */
  public static List<Section> excerpt(Report report, String name) {
    ReportLayout layout = new ReportLayout(report, name);
    List<Section> sections = new ArrayList<>();
    sections.add(section("Over time", Charts.of(layout.route, report.zone())));
    sections.addAll(layout.rowsAndEffects());
    sections.removeIf(section -> section.parts().isEmpty());
    return sections;
  }

  private List<Section> rowsAndEffects() {
    RowTables tables = new RowTables(report, name, route.liveSide());
    List<Section> sections = new ArrayList<>();
    if (route.changes() != null) {
      sections.add(section("Changes and calls", tables.of(route.changes())));
    }
    route
        .rows()
        .forEach((table, rows) -> sections.add(section("Rows: " + table, tables.of(rows, "rows"))));
    if (route.effects() != null) {
      sections.add(section("Effects", tables.of(route.effects(), "effects")));
    }
    return sections;
  }

  private List<Section> sections() {
    MessageTables messages = new MessageTables(route, times);
    JobTypeTables jobTypes = new JobTypeTables(route);
    SpeedComparison speed = new SpeedComparison(route);
    List<Section> sections = new ArrayList<>();
    sections.add(
        section(
            "Verdict on " + name + ": " + route.verdict().label().toUpperCase(Locale.ROOT),
            Stream.concat(Stream.of(route.summary()), speed.summary()).map(Page.Remark::new)));
    if (!requireNonNull(report.situations().get(name))
        .differences()
        .containsAll(route.findings())) {
      sections.add(section("All differences", points(route.findings())));
    }
    sections.add(section("Plan", plan()));
    sections.add(section("Since the last report", sinceLastReport()));
    sections.add(section("Over time", Charts.of(route, report.zone())));
    sections.add(section("Limits", limits(route.checks(), times)));
    sections.addAll(rowsAndEffects());
    sections.add(section("Message by message", messages.pairs()));
    sections.add(section("Messages", messages.accounting()));
    sections.add(section("Job types", jobTypes.outcomes()));
    sections.add(
        section("Time and memory", Stream.concat(points(speed.byJobType()), jobTypes.costs())));
    sections.add(section("History of the period", history(route.history(), times)));
    sections.add(section("What the evidence does not cover", points(route.notes())));
    sections.add(section("Lines that held no outcome", messages.badLines()));
    sections.add(section("Limits that legacy would keep", proposals()));
    sections.removeIf(section -> section.parts().isEmpty());
    return sections;
  }

  private Stream<Part> plan() {
    List<RolloutReport.Step> steps = route.rollout().plan();
    Grid grid = new Grid();
    steps.forEach(step -> grid.with(Style.WORD, step.name()));
    grid.row(steps.stream().map(step -> state(step.state())).toArray());
    return steps.isEmpty() ? Stream.empty() : grid.table("");
  }

  private static Page.Cell state(RolloutReport.State state) {
    return switch (state) {
      case DONE -> new Page.Cell("done", "", "");
      case CURRENT -> new Page.Cell("current", "current", "");
      case AHEAD -> new Page.Cell("to come", "", "");
      case ROLLED_BACK -> new Page.Cell("rolled back", Verdict.ABORT.label(), "");
    };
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
            .with(Style.WORD, "Status")
            .with(Style.CODE, "Check")
            .with(Style.WORD, "Side")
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
          ReportText.share(change.share()),
          ReportText.share(change.mirror()),
          change.text());
    }
    return grid.table("");
  }
}
