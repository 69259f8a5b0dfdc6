package dev.turnout.app.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.comparator.render.Grid;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.ReportIndex;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.Report;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.commands.Status;
import dev.turnout.store.tables.HistoryEntry;
import java.net.URLEncoder;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One route's page: its situation first, then the figures behind it. */
public record RouteView(
    Config config,
    RouteConfig route,
    Status status,
    Map<String, Double> rates,
    List<HistoryEntry> changes,
    ReportCache.Contents cached,
    boolean mayControl) {
  static final int CHANGES = 15;

  /**
   * @param state done, current or ahead
   */
  public record PlanStep(String name, String state) {}

  static String link(String page, String route) {
    return page + "?route=" + URLEncoder.encode(route, UTF_8);
  }

  public String link(String page) {
    return link(page, route.name());
  }

  public Status.Route current() {
    return requireNonNull(status.routes().get(route.name()));
  }

  public String time() {
    return current().facts().times().format(status.at());
  }

  public boolean hasSiblings() {
    return config.routes().size() > 1;
  }

  public Controls controls() {
    return new Controls(route, current(), mayControl);
  }

  public Flow flow() {
    // Rates come from the stored counts, which stand still while no router gets into the store.
    return new Flow(
        route, current(), current().routers().isEmpty() ? Map.of() : rates, cached.deadLetters());
  }

  public List<PlanStep> planSteps() {
    Status.Progress plan = current().plan();
    if (plan == null || route.plan() == null) {
      return List.of();
    }
    if (current().latch() != null) {
      return Stream.concat(
              Stream.of(new PlanStep(plan.step(), "current")),
              route.plan().steps().stream().map(step -> new PlanStep(nameOf(step), "ahead")))
          .toList();
    }
    Percent at =
        plan.step().equals(PlanConfig.nameOf(Percent.NONE))
            ? Percent.NONE
            : Percent.parse(plan.step());
    return Stream.concat(route.plan().steps().stream(), Stream.of(at))
        .distinct()
        .sorted()
        .map(
            step ->
                new PlanStep(
                    nameOf(step),
                    step.equals(at) ? "current" : at.isAbove(step) ? "done" : "ahead"))
        .toList();
  }

  private static String nameOf(Percent step) {
    return step.isNone() ? PlanConfig.nameOf(step) : step + "%";
  }

  /** How far the evidence is from allowing the next step; empty if that is not being tested. */
  public String promotion() {
    Status.Progress plan = current().plan();
    return plan == null || plan.next() == null || plan.promotion() == null
        ? ""
        : plan.promotion().detail();
  }

  public List<Page.Section> checks() {
    return List.of(
        section(
            current().latch() == null ? "Checks" : "Checks at the rollback",
            ReportLayout.limits(current().checks(), times()),
            "The guard has not judged this step lately. It judges while the share or the mirror is above 0."));
  }

  public List<Page.Section> evidence() {
    Report report = cached.report();
    List<Page.Section> sections =
        report == null ? List.of() : ReportLayout.excerpt(report, route.name());
    String instead =
        report != null
            ? "No consumer has reported an outcome in the last hour."
            : requireNonNullElse(cached.problem(), "The last hour is being compared.");
    return sections.isEmpty() ? List.of(section("Over time", Stream.empty(), instead)) : sections;
  }

  public List<Page.Section> records() {
    List<HistoryEntry> newestFirst = new ArrayList<>(changes);
    Collections.reverse(newestFirst);
    return List.of(
        section("History", ReportLayout.history(newestFirst, times()), "Nothing is known."),
        section("Routers", routers(), "The store hears from none."),
        section(
            "Past reports",
            ReportIndex.table(cached.pastReports(), "reports/"),
            "The next is written at " + config.reports().at() + "."));
  }

  private Stream<Page.Part> routers() {
    Grid grid =
        new Grid()
            .with(Page.Style.WORD, "Router", "State")
            .with(Page.Style.NUMBER, "Share", "In its file")
            .with(Page.Style.WORD, "Breakers")
            .with(Page.Style.PROSE, "Problem");
    for (Status.Router router : current().routers()) {
      String tripped = router.tripped();
      grid.row(
          router.id(),
          new Page.Cell(
              router.state().replace('_', ' '), router.problem() == null ? "" : "bad", ""),
          router.effectiveShare().toPlainString() + "%",
          router.share().toPlainString() + "%",
          tripped.isEmpty() ? "closed" : new Page.Cell(tripped, "bad", ""),
          router.problem());
    }
    return grid.table("");
  }

  private DateTimeFormatter times() {
    return ReportLayout.times(config.reports().zone());
  }

  private static Page.Section section(String title, Stream<Page.Part> parts, String whenEmpty) {
    List<Page.Part> all = parts.toList();
    return new Page.Section(title, all.isEmpty() ? List.of(new Page.Remark(whenEmpty)) : all);
  }
}
