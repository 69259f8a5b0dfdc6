package dev.turnout.app.cli.rollout;

import static java.util.Objects.requireNonNull;

import dev.turnout.comparator.render.Grid;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.situation.Situation;
import dev.turnout.rollout.commands.FinishCheck;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Lays out a sign-off, followed by the report of the last day on which it rests. */
record SignOffPage(FinishCheck.SignOff signOff, Report lastDay) {
  Page page() {
    Page.Chapter evidence = ReportLayout.of(lastDay, List.of()).chapters().get(0);
    DateTimeFormatter times = ReportLayout.times(lastDay.zone());
    List<Page.Section> sections = new ArrayList<>();
    sections.add(ReportLayout.section("Conditions", conditions()));
    sections.add(ReportLayout.section("Steps", steps()));
    sections.add(ReportLayout.section("Messages routed in all", routed()));
    sections.add(
        ReportLayout.section("The way here", ReportLayout.history(signOff.history(), times)));
    sections.removeIf(section -> section.parts().isEmpty());
    sections.addAll(evidence.sections());
    return new Page(
        "Sign-off of " + signOff.route(),
        "Checked at %s %s. The verdict, and all that follows it, is on the 24 hours before."
            .formatted(times.format(signOff.at()), ReportText.zone(lastDay.zone())),
        List.of(),
        List.of(
            new Page.Chapter(
                signOff.route(), opening(requireNonNull(evidence.opening())), sections)));
  }

  private Situation opening(Situation route) {
    String goal =
        switch (signOff.ending()) {
          case COMPLETE -> "remove legacy and the router";
          case KEEP_ROUTER -> "remove legacy";
          case ABANDON -> "go back to legacy for good";
        };
    return new Situation(
        signOff.ready() ? Situation.Severity.OK : Situation.Severity.WARNING,
        (signOff.ready() ? "Ready to " : "Not ready to ") + goal,
        signOff.conditions().stream()
            .filter(condition -> !condition.met())
            .map(FinishCheck.Condition::detail)
            .toList(),
        route.traffic(),
        route.differences(),
        "Nothing by itself: `turnout finish` only checks.",
        List.of(
            signOff.ready()
                ? "Take the steps below, in order."
                : "Remove nothing yet. Meet these conditions, then run the command again."));
  }

  private Stream<Page.Part> conditions() {
    Grid grid = new Grid().with(Page.Style.WORD, "Status").with(Page.Style.PROSE, "Condition");
    for (FinishCheck.Condition condition : signOff.conditions()) {
      grid.row(
          condition.met()
              ? new Page.Cell("met", "pass", "")
              : new Page.Cell("not met", "abort", ""),
          condition.detail());
    }
    return grid.table("");
  }

  private Stream<Page.Part> steps() {
    Grid grid = new Grid().with(Page.Style.NUMBER, "Step").with(Page.Style.PROSE, "What to do");
    for (int i = 0; i < signOff.steps().size(); i++) {
      grid.row(i + 1, signOff.steps().get(i));
    }
    return grid.table("");
  }

  private Stream<Page.Part> routed() {
    Grid grid = new Grid().with(Page.Style.WORD, "Side").with(Page.Style.NUMBER, "Messages");
    signOff.routed().forEach((side, count) -> grid.row(Grid.label(side), count));
    return grid.table("");
  }
}
