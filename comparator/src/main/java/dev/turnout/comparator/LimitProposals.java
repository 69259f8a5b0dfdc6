package dev.turnout.comparator;

import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.comparator.report.SideReport;
import dev.turnout.config.AbortLimits;
import dev.turnout.messages.Side;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Proposes {@code abort} limits that legacy would stay within, for a route that has none. */
final class LimitProposals {
  private static final int FEWEST_MESSAGES = 60;
  private static final int MOST_JOB_TYPES = 10;
  private static final double LEAST_ERROR_RATE = 0.01;
  private static final long LEAST_DEAD_LETTERS = 5;
  private static final double LEAST_MILLIS = 100;
  private static final double LEAST_QUEUE_SECONDS = 60;

  private LimitProposals() {}

  /** Returns YAML lines for the {@code abort} section, or none if a limit is already set. */
  static List<String> of(RouteReport report, AbortLimits limits) {
    SideReport legacy = report.sides().get(Side.LEGACY.label());
    if (isAnyWritten(limits)
        || legacy == null
        || legacy.success() + legacy.failed() < FEWEST_MESSAGES) {
      return List.of();
    }
    List<String> lines = new ArrayList<>();
    long finished = legacy.success() + legacy.failed();
    double rate = (double) legacy.failed() / finished;

    lines.add("error_rate: " + ReportText.percentAbove(Math.max(LEAST_ERROR_RATE, 3 * rate)));
    Long dead = legacy.dlqArrivals();
    if (dead != null) {
      double perWindow = dead * busiestWindow(report, limits.window()) / finished;
      lines.add(
          "dlq_arrivals: "
              + Math.max(LEAST_DEAD_LETTERS, Math.round(2 * perWindow + 4 * Math.sqrt(perWindow))));
    }
    Double age = legacy.queueAgeSeconds();
    if (age != null) {
      lines.add("queue_age: " + roundedUp(Math.max(LEAST_QUEUE_SECONDS, 2 * age)) + "s");
    }
    durations(report, lines);
    return lines;
  }

  private static boolean isAnyWritten(AbortLimits limits) {
    return limits.errorRate() != null
        || limits.dlqArrivals() != null
        || limits.queueAge() != null
        || !limits.duration().isEmpty()
        || !limits.jobs().isEmpty();
  }

  /** The most messages that legacy finished in one window, estimated from the chart's steps. */
  private static double busiestWindow(RouteReport report, Duration window) {
    return report.timeline().sides().getOrDefault(Side.LEGACY.label(), List.of()).stream()
        .mapToDouble(
            step -> step.finished() * window.toMillis() / (1000 * Math.max(1, step.seconds())))
        .max()
        .orElse(0);
  }

  /** Proposes a limit per busy job type, as {@code duration} turns off the relative check. */
  private static void durations(RouteReport report, List<String> lines) {
    Map<String, String> byType = new LinkedHashMap<>();
    report
        .jobTypes()
        .forEach(
            (type, sides) -> {
              JobTypeReport legacy = sides.get(Side.LEGACY.label());
              JobTypeReport.Percentiles times = legacy == null ? null : legacy.durationMs();
              if (legacy != null
                  && times != null
                  && legacy.messages() >= FEWEST_MESSAGES
                  && byType.size() < MOST_JOB_TYPES) {
                byType.put(
                    type,
                    "duration: {p95: "
                        + roundedUp(Math.max(LEAST_MILLIS, Math.max(3 * times.p95(), times.p99())))
                        + "ms}");
              }
            });
    if (report.jobTypes().size() == 1) {
      lines.addAll(byType.values());
      return;
    }
    // Names in brackets, "(none)" and "(other)", are not real job types.
    byType.keySet().removeIf(type -> type.startsWith("("));
    if (!byType.isEmpty()) {
      lines.add(
          byType.entrySet().stream()
              .map(type -> ReportText.yaml(type.getKey()) + ": {" + type.getValue() + "}")
              .collect(Collectors.joining(", ", "jobs: {", "}")));
    }
  }

  private static String roundedUp(double value) {
    return BigDecimal.valueOf(value)
        .round(new MathContext(2, RoundingMode.UP))
        .toBigInteger()
        .toString();
  }
}
