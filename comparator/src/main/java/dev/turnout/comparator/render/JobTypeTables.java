package dev.turnout.comparator.render;

import dev.turnout.comparator.render.Page.Part;
import dev.turnout.comparator.render.Page.Style;
import dev.turnout.comparator.report.JobTypeReport;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.report.RouteReport;
import dev.turnout.store.blocks.Measure;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the report's tables that have a row per job type and side. */
record JobTypeTables(RouteReport route) {
  private static final int ERRORS = 3;

  private interface Row {
    /** {@code type} is empty after a job type's first row. */
    void add(String type, Page.Cell side, JobTypeReport report);
  }

  Stream<Part> outcomes() {
    Grid grid =
        grid()
            .with(
                Style.NUMBER,
                "Messages",
                "Success",
                "Failed",
                "Error rate",
                "Retries",
                "Dead letters")
            .with(Style.PROSE, "Errors");
    forEach(
        report -> true,
        (type, side, report) -> {
          Double rate = ReportText.rate(report.failed(), report.success() + report.failed());
          grid.row(
              type,
              side,
              report.messages(),
              report.success(),
              report.failed(),
              rate == null ? null : ReportText.percent(rate),
              report.retries(),
              report.dlqArrivals(),
              errors(report.errorTypes()));
        });
    return grid.table("");
  }

  Stream<Part> costs() {
    Grid times =
        grid()
            .with(Style.NUMBER, "Median", "p95", "p99", "Longest", "Queued, median", "Queued, p95");
    forEach(
        report -> report.durationMs() != null || report.queueWaitMs() != null,
        (type, side, report) -> {
          Optional<JobTypeReport.Percentiles> run = Optional.ofNullable(report.durationMs());
          Optional<JobTypeReport.Percentiles> wait = Optional.ofNullable(report.queueWaitMs());
          times.row(
              type,
              side,
              millis(run.map(JobTypeReport.Percentiles::p50)),
              millis(run.map(JobTypeReport.Percentiles::p95)),
              millis(run.map(JobTypeReport.Percentiles::p99)),
              millis(run.map(JobTypeReport.Percentiles::max)),
              millis(wait.map(JobTypeReport.Percentiles::p50)),
              millis(wait.map(JobTypeReport.Percentiles::p95)));
        });
    Grid parts = grid().with(Style.NUMBER, "Duration", "Database", "HTTP", "CPU", "Boot", "Memory");
    forEach(
        report ->
            report.means().keySet().stream()
                .anyMatch(field -> !field.equals(Measure.DURATION_MS.field())),
        (type, side, report) ->
            parts.row(
                type,
                side,
                millis(mean(report, Measure.DURATION_MS)),
                share(report, Measure.DB_MS),
                share(report, Measure.HTTP_MS),
                share(report, Measure.CPU_MS),
                millis(mean(report, Measure.BOOT_MS)),
                mean(report, Measure.MEMORY_BYTES).map(ReportText::bytes).orElse(null)));
    return Stream.concat(
        times.table("Duration of an attempt"), parts.table("Where the mean attempt goes"));
  }

  private static Grid grid() {
    return new Grid().with(Style.CODE, "Job type").with(Style.WORD, "Side");
  }

  private void forEach(Predicate<JobTypeReport> wanted, Row row) {
    route
        .jobTypes()
        .forEach(
            (type, sides) -> {
              String title = type;
              for (Map.Entry<String, JobTypeReport> side : sides.entrySet()) {
                if (wanted.test(side.getValue())) {
                  row.add(title, Grid.label(side.getKey()), side.getValue());
                  title = "";
                }
              }
            });
  }

  private static String errors(Map<String, Long> errors) {
    return errors.entrySet().stream()
        .limit(ERRORS)
        .map(error -> error.getKey() + " (" + ReportText.number(error.getValue()) + ")")
        .collect(
            Collectors.joining(
                ", ",
                "",
                errors.size() > ERRORS ? " and " + (errors.size() - ERRORS) + " more" : ""));
  }

  private static Optional<Double> mean(JobTypeReport report, Measure measure) {
    return Optional.ofNullable(report.means().get(measure.field()));
  }

  private static @Nullable String share(JobTypeReport report, Measure measure) {
    double whole = mean(report, Measure.DURATION_MS).orElse(0.0);
    return mean(report, measure)
        .map(
            part ->
                ReportText.millis(part)
                    + (whole == 0 ? "" : " (" + Math.round(100 * part / whole) + "%)"))
        .orElse(null);
  }

  private static @Nullable String millis(Optional<Double> value) {
    return value.map(ReportText::millis).orElse(null);
  }
}
