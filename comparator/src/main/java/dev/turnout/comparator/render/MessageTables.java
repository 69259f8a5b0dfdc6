package dev.turnout.comparator.render;

import dev.turnout.comparator.render.Page.Part;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.MessageRef;
import dev.turnout.comparator.report.NamedMessages;
import dev.turnout.comparator.report.Pairs;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.SideReport;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the report's tables of what happened to the messages on each side. */
record MessageTables(RouteReport route, DateTimeFormatter times) {
  Stream<Part> accounting() {
    Grid routed =
        new Grid()
            .with(Style.WORD, "Side")
            .with(
                Style.NUMBER,
                "Routed",
                "Succeeded",
                "Failed",
                "Pending",
                "Missing",
                "Moved",
                "Untracked",
                "Coverage");
    Grid reported =
        new Grid()
            .with(Style.WORD, "Side")
            .with(
                Style.NUMBER,
                "Messages",
                "Attempts",
                "Success",
                "Failed",
                "Error rate",
                "Dead letters",
                "Worst queue age");
    List<Stream<Part>> named = new ArrayList<>();
    route
        .sides()
        .forEach(
            (name, side) -> {
              addRouted(routed, name, side);
              addReported(reported, name, side);
              named.add(named("Missing on the " + name + " side", side.missing()));
              named.add(
                  named(
                      "Succeeded more than once on the " + name + " side", side.processedTwice()));
            });
    named.add(named("Processed by both live sides", route.processedByBoth()));
    named.addAll(
        0,
        List.of(
            routed.table("What the router sent"), reported.table("What the consumers reported")));
    return named.stream().flatMap(parts -> parts);
  }

  private static void addRouted(Grid grid, String name, SideReport side) {
    SideReport.Accounting all = side.accounting();
    if (all != null && all.routed() > 0) {
      grid.row(
          Grid.label(name),
          all.routed(),
          all.succeeded(),
          all.failed(),
          all.pending(),
          Grid.alarming(all.missing()),
          all.moved() == 0 ? null : all.moved(),
          all.untracked() == 0 ? null : all.untracked(),
          ReportText.percent(side.coverage()));
    }
  }

  private static void addReported(Grid grid, String name, SideReport side) {
    Double age = side.queueAgeSeconds();
    Long dead = side.dlqArrivals();
    String doubted = dead == null ? ReportText.UNKNOWN : "at least " + ReportText.number(dead);
    grid.row(
        Grid.label(name),
        side.messages(),
        side.attempts(),
        side.success(),
        side.failed(),
        side.errorRate() == null ? null : ReportText.percent(side.errorRate()),
        side.dlqDoubt() == null ? dead : doubted,
        age == null
            ? ReportText.UNKNOWN
            : (side.queueAgeEstimated() ? "about " : "") + ReportText.millis(age * 1000));
  }

  Stream<Part> pairs() {
    Grid grid =
        new Grid()
            .with(Style.WORD, route.liveSide().title() + " against")
            .with(
                Style.NUMBER,
                "Both succeeded",
                "Both failed",
                "Only shadow failed",
                route.liveSide().in("Only legacy failed"),
                "Unfinished");
    Stream<Part> named =
        Stream.concat(
            addPairs(grid, "shadow", route.pairs()), addPairs(grid, "replay", route.replay()));
    return Stream.concat(grid.table(""), named);
  }

  private Stream<Part> addPairs(Grid grid, String run, @Nullable Pairs pairs) {
    if (pairs == null) {
      return Stream.empty();
    }
    grid.row(
        "the " + run,
        pairs.bothSucceeded(),
        pairs.bothFailed(),
        Grid.alarming(pairs.failedOnlyOnShadow().count()),
        Grid.alarming(pairs.failedOnlyOnLegacy().count()),
        pairs.unfinished());
    Grid errors =
        new Grid()
            .with(Style.CODE, "On " + route.liveSide().words(), "On the " + run)
            .with(Style.NUMBER, "Messages");
    pairs.errorTypes().forEach(pair -> errors.row(pair.legacy(), pair.shadow(), pair.count()));
    return Stream.of(
            named("Failed only on the " + run, pairs.failedOnlyOnShadow()),
            named(
                route.liveSide().in("Failed on legacy and not on the ") + run,
                pairs.failedOnlyOnLegacy()),
            errors.table("Error types where both failed"))
        .flatMap(parts -> parts);
  }

  Stream<Part> badLines() {
    Grid grid =
        new Grid()
            .with(Style.WORD, "Side")
            .with(Style.CODE, "Line")
            .with(Style.PROSE, "Why")
            .with(Style.CODE, "Text");
    route
        .sides()
        .forEach(
            (name, side) ->
                side.badLineSamples()
                    .forEach(
                        line ->
                            grid.row(Grid.label(name), line.place(), line.reason(), line.text())));
    long all = route.sides().values().stream().mapToLong(SideReport::badLines).sum();
    return grid.table("A sample of " + ReportText.count(all, "line"));
  }

  private Stream<Part> named(String title, NamedMessages messages) {
    Grid grid =
        new Grid().with(Style.CODE, "Message", "Trace", "Job type").with(Style.WORD, "Time");
    for (MessageRef message : messages.examples()) {
      grid.row(
          message.messageId(), message.traceId(), message.jobType(), times.format(message.at()));
    }
    return grid.examples(title + ": " + ReportText.count(messages.count(), "message"));
  }
}
