package dev.turnout.comparator.render;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Timeline;
import dev.turnout.comparator.report.Verdict;
import java.time.Duration;
import java.time.ZoneId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** Draws a route's throughput, error rate and queue age. */
record Charts(RouteReport route, TimeAxis axis) {
  private static final long FEWEST_FOR_A_RATE = 100;
  private static final long BURST = 5;

  /** A level of the error rate covers so many messages that its limit allows this many failures. */
  private static final double FAILURES_AT_THE_LIMIT = 10;

  /** {@code top} rounds the highest value up to one whose half is round too. */
  private record Scale(DoubleUnaryOperator top, DoubleFunction<String> label) {}

  private static final Scale COUNT =
      new Scale(
          value -> roundUp(Math.max(1, value)),
          value -> value < 10 ? ReportText.rounded(value) : ReportText.number(Math.round(value)));
  private static final Scale RATE =
      new Scale(value -> roundUp(Math.max(0.01, value)), ReportText::percent);
  private static final Scale AGE = new Scale(Charts::roundUpSeconds, Check.Unit.SECONDS::show);

  static Stream<Page.Part> of(RouteReport route, ZoneId zone) {
    TimeAxis axis = new TimeAxis(route.timeline().from(), route.timeline().to(), zone);
    Charts painter = new Charts(route, axis);
    List<Chart> charts =
        Stream.of(
                painter.paint("Finished per minute", "", Series::throughput, COUNT, 0),
                painter.errorRate(),
                painter.paint(
                    "Queue age",
                    "How long the oldest message had waited.",
                    Series::queueAge,
                    AGE,
                    painter.limit("queue_age")))
            .flatMap(Optional::stream)
            .toList();
    return charts.isEmpty()
        ? Stream.empty()
        : Stream.of(
            new Page.Charts(
                charts,
                axis.caption()
                    + (charts.get(0).marks().isEmpty()
                        ? ""
                        : " Upright lines mark changes of the share and rollbacks.")));
  }

  private Optional<Check> check(String name) {
    return route.checks().stream()
        .filter(check -> check.name().equals(name) && check.limit() != null)
        .findFirst();
  }

  /** Zero when there is none. */
  private double limit(String name) {
    return check(name).flatMap(check -> Optional.ofNullable(check.limit())).orElse(0.0);
  }

  private Optional<Chart> errorRate() {
    Optional<Check> check = check("error_rate");
    double limit = limit("error_rate");
    long messages =
        Math.max(FEWEST_FOR_A_RATE, limit == 0 ? 0 : Math.round(FAILURES_AT_THE_LIMIT / limit));
    // The limit is on whole windows, so a shorter burst that passed must not be drawn above it.
    Optional<Check> passed = check.filter(one -> one.status() == Verdict.PASS);
    double seconds = passed.map(Charts::window).orElse(0.0);
    long burst = passed.isPresent() ? Long.MAX_VALUE : BURST;
    return paint(
        "Error rate",
        "Scattered failures are averaged over %s or more."
                .formatted(ReportText.count(messages, "message"))
            + check.filter(Check::aborts).map(Charts::breach).orElse(""),
        steps -> Series.errorRate(steps, messages, seconds, burst),
        RATE,
        limit);
  }

  /** A level that is longer than the limit's window can lie under a limit that was broken. */
  private static String breach(Check check) {
    return " The worst window had " + check.unit().show(check.observed()) + ".";
  }

  private static double window(Check check) {
    return check.windowFrom() == null || check.windowTo() == null
        ? 0
        : Duration.between(check.windowFrom(), check.windowTo()).toMillis() / 1000.0;
  }

  private Optional<Chart> paint(
      String title,
      String note,
      Function<List<Timeline.Step>, Series> line,
      Scale scale,
      double limit) {
    Map<String, Series> sides = new LinkedHashMap<>();
    route
        .timeline()
        .sides()
        .forEach(
            (side, steps) -> {
              if (!steps.stream().allMatch(Charts::isIdle)) {
                sides.put(side, line.apply(steps));
              }
            });
    sides.values().removeIf(series -> series.levels().isEmpty());
    if (sides.isEmpty()) {
      return Optional.empty();
    }
    double highest = sides.values().stream().mapToDouble(Series::highest).max().orElseThrow();
    boolean near = limit > 0 && (highest == 0 || limit < 10 * highest);
    double top = scale.top().applyAsDouble(Math.max(highest, near ? limit : 0));
    boolean drawn = limit > 0 && limit <= top;
    String limitNote =
        limit == 0
            ? ""
            : " The limit is " + scale.label().apply(limit) + (drawn ? "." : ", far above.");
    return Optional.of(
        new Chart(
            title,
            (note + limitNote).strip(),
            sides.entrySet().stream()
                .map(side -> new Chart.Line(side.getKey(), side.getValue().path(top)))
                .toList(),
            drawn ? String.format(Locale.ROOT, "M0 %.1fH1000", 100 - 100 * limit / top) : "",
            List.of(
                new Chart.Label("0%", scale.label().apply(top)),
                new Chart.Label("50%", scale.label().apply(top / 2)),
                new Chart.Label("100%", "0")),
            axis.ticks(),
            axis.marks(route.history()),
            sides.entrySet().stream()
                .map(side -> side.getKey() + " " + scale.label().apply(side.getValue().highest()))
                .collect(Collectors.joining(", ", title + ", at its highest: ", "."))));
  }

  private static boolean isIdle(Timeline.Step step) {
    Double age = step.queueAgeSeconds();
    return step.finished() == 0 && !(age != null && age > 0);
  }

  private static double roundUp(double value) {
    double unit = Math.pow(10, Math.floor(Math.log10(value)));
    return unit
        * DoubleStream.of(1, 2, 3, 4, 6, 8)
            .filter(round -> round >= value / unit - 1e-9)
            .findFirst()
            .orElse(10);
  }

  private static double roundUpSeconds(double seconds) {
    if (seconds > 7200) {
      return 3600 * roundUp(seconds / 3600);
    }
    return seconds > 60 ? 60 * roundUp(seconds / 60) : roundUp(Math.max(1, seconds));
  }
}
