package dev.turnout.comparator.render;

import dev.turnout.comparator.report.Check;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.Timeline;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A chart with one line per side, as SVG paths in a box of 1000 by 100.
 *
 * @param limit the limit's line; empty when there is none, or it lies far above the data
 * @param top the label of the box's upper edge
 */
public record Chart(
    String title, List<Line> lines, String limit, String top, String from, String to) {
  public record Line(String side, String path) {}

  private interface Value {
    @Nullable Double of(Timeline.Step step);
  }

  static Stream<Page.Part> of(RouteReport route, DateTimeFormatter times) {
    Timeline timeline = route.timeline();
    Painter painter = new Painter(timeline, times);
    List<Chart> charts =
        Stream.of(
                painter.paint(
                    "Finished per minute",
                    step -> 60 * step.finished() / step.seconds(),
                    0,
                    top -> top < 10 ? ReportText.rounded(top) : ReportText.number(Math.round(top))),
                painter.paint(
                    "Error rate",
                    step -> ReportText.rate(step.failed(), step.finished()),
                    limit(route, "error_rate"),
                    ReportText::percent),
                painter.paint(
                    "Queue age",
                    Timeline.Step::queueAgeSeconds,
                    limit(route, "queue_age"),
                    Check.Unit.SECONDS::show))
            .flatMap(Optional::stream)
            .toList();
    return charts.isEmpty() ? Stream.empty() : Stream.of(new Page.Charts(charts));
  }

  private static double limit(RouteReport route, String name) {
    return route.checks().stream()
        .filter(check -> check.name().equals(name))
        .flatMap(check -> Stream.ofNullable(check.limit()))
        .findFirst()
        .orElse(0.0);
  }

  private record Painter(Timeline timeline, DateTimeFormatter times) {
    Optional<Chart> paint(String title, Value value, double limit, DoubleFunction<String> label) {
      Map<String, List<Timeline.Step>> sides = new LinkedHashMap<>(timeline.sides());
      sides.values().removeIf(steps -> steps.stream().allMatch(Chart::isIdle));
      Optional<Double> highest =
          sides.values().stream()
              .flatMap(List::stream)
              .flatMap(step -> Stream.ofNullable(value.of(step)))
              .max(Double::compare);
      if (highest.isEmpty()) {
        return Optional.empty();
      }
      double top =
          roundUp(
              Math.max(
                  highest.get(), highest.get() == 0 || limit < 20 * highest.get() ? limit : 0));
      return Optional.of(
          new Chart(
              title,
              sides.entrySet().stream()
                  .map(side -> new Line(side.getKey(), path(side.getValue(), value, top)))
                  .toList(),
              limit > 0 && limit <= top ? "M" + point(0, limit / top) + "H1000" : "",
              label.apply(top),
              times.format(timeline.from()),
              times.format(timeline.to())));
    }
  }

  private static boolean isIdle(Timeline.Step step) {
    Double age = step.queueAgeSeconds();
    return step.finished() == 0 && !(age != null && age > 0);
  }

  /** Unknown values break the line, and one that stands alone shows as a dash. */
  private static String path(List<Timeline.Step> steps, Value value, double top) {
    StringBuilder path = new StringBuilder();
    boolean drawing = false;
    for (int i = 0; i < steps.size(); i++) {
      Double y = value.of(steps.get(i));
      if (y != null) {
        path.append(drawing ? "" : "M" + point((double) i / steps.size(), y / top));
        path.append('L').append(point((i + 0.5) / steps.size(), y / top));
      } else if (drawing) {
        path.append("h").append(500 / steps.size());
      }
      drawing = y != null;
    }
    return path.append(drawing ? "H1000" : "").toString();
  }

  private static String point(double across, double up) {
    return String.format(Locale.ROOT, "%.1f %.1f", 1000 * across, 100 - 100 * up);
  }

  private static double roundUp(double value) {
    if (value <= 0) {
      return 1;
    }
    double unit = Math.pow(10, Math.floor(Math.log10(value)));
    return Math.ceil(value / unit - 1e-9) * unit;
  }
}
