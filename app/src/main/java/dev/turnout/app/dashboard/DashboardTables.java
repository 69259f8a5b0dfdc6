package dev.turnout.app.dashboard;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.comparator.render.Grid;
import dev.turnout.comparator.render.Page;
import dev.turnout.comparator.render.ReportLayout;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.Verdict;
import dev.turnout.config.ReportsConfig;
import dev.turnout.rollout.commands.Status;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import java.math.BigDecimal;
import java.net.URLEncoder;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The dashboard's own tables. */
final class DashboardTables {
  private static final int MOST_LETTERS = 100;

  private DashboardTables() {}

  static String link(String page, String route) {
    return page + "?route=" + URLEncoder.encode(route, UTF_8);
  }

  /** The table of all routes, with those that need attention first. */
  static List<Page.Section> routes(Status status) {
    Grid grid =
        new Grid()
            .with(Page.Style.WORD, "Route", "State")
            .with(Page.Style.NUMBER, "Share", "In the file", "Routers", "In the source")
            .with(Page.Style.PROSE, "Why");
    status.routes().entrySet().stream()
        .sorted(Comparator.comparing(entry -> RouteView.tone(entry.getValue()) != Verdict.ABORT))
        .forEach(
            entry -> {
              Status.Route route = entry.getValue();
              Status.Queue source = route.queues().get(Status.SOURCE);
              grid.row(
                  new Page.Cell(entry.getKey(), "", link(".", entry.getKey())),
                  new Page.Cell(RouteView.headline(route), RouteView.tone(route).label(), ""),
                  percent(route.effectiveShare()),
                  percent(route.share()),
                  route.routed() == null ? ReportText.UNKNOWN : route.routers().size(),
                  ReportText.number(source == null ? null : source.ready()),
                  route.routers().stream()
                      .map(Status.Router::problem)
                      .filter(Objects::nonNull)
                      .findFirst()
                      .orElse(route.reason()));
            });
    return List.of(ReportLayout.section("", grid.table("")));
  }

  static Stream<Page.Part> routers(List<Status.Router> routers) {
    Grid grid =
        new Grid()
            .with(Page.Style.WORD, "Router", "State")
            .with(Page.Style.NUMBER, "Share", "In its file")
            .with(Page.Style.WORD, "Breakers")
            .with(Page.Style.PROSE, "Problem");
    for (Status.Router router : routers) {
      grid.row(
          router.id().substring(0, 8),
          new Page.Cell(
              router.state().replace('_', ' '), router.problem() == null ? "" : "bad", ""),
          percent(router.effectiveShare()),
          percent(router.share()),
          new Page.Cell(
              router.tripped().isEmpty() ? "closed" : router.tripped(),
              router.tripped().isEmpty() ? "" : "bad",
              ""),
          router.problem());
    }
    return grid.table("");
  }

  static List<Page.Section> letters(Stream<RouteDeadLetter> letters, ReportsConfig reports) {
    DateTimeFormatter times = ReportLayout.times(reports.zone());
    Grid grid =
        new Grid()
            .with(Page.Style.CODE, "Id")
            .with(Page.Style.WORD, "Side", "Failed", "Job type", "Message")
            .with(Page.Style.NUMBER, "Attempts")
            .with(Page.Style.PROSE, "Reason");
    List<RouteDeadLetter.Summary> found =
        letters.limit(MOST_LETTERS).map(RouteDeadLetter::summary).toList();
    for (RouteDeadLetter.Summary letter : found) {
      String reason = letter.reason();
      grid.row(
          letter.id(),
          Grid.label(letter.side().label()),
          letter.failedAt() == null ? null : times.format(letter.failedAt()),
          letter.jobType(),
          letter.messageId(),
          letter.attempts(),
          // An exception's message often quotes the payload.
          reason == null || reports.showValues() ? reason : reason.strip().split("[:\\s]", 2)[0]);
    }
    String remark =
        found.isEmpty()
            ? "There are none."
            : "The oldest %d at most. `turnout dlq show` gives a letter's payload and its whole reason."
                .formatted(MOST_LETTERS);
    return List.of(
        ReportLayout.section(
            "", Stream.concat(Stream.of(new Page.Remark(remark)), grid.table(""))));
  }

  static String percent(@Nullable BigDecimal share) {
    return share == null ? ReportText.UNKNOWN : share.toPlainString() + "%";
  }
}
