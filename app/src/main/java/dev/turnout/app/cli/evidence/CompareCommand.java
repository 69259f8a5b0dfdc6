package dev.turnout.app.cli.evidence;

import dev.turnout.app.cli.CommandFiles;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.FreshQueueReading;
import dev.turnout.app.cli.PeriodOptions;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.ReportFormat;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.shadowwriter.files.OutcomeFiles;
import dev.turnout.store.Store;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "compare",
    description = "Says whether the new consumer behaves like legacy, and where it does not.",
    footer = {
      "%nExits 0 for pass, 1 for abort and 3 for inconclusive.",
      "%nExample:",
      "  turnout compare orders --since 2h --html report.html"
    })
public final class CompareCommand extends ResultCommand {
  @Parameters(paramLabel = "ROUTE", arity = "0..1", description = "Only this route.")
  private @Nullable String name;

  @Mixin private final PeriodOptions options = new PeriodOptions();

  @Option(names = "--html", paramLabel = "FILE", description = "Also write the report as HTML.")
  private @Nullable Path html;

  @Option(names = "--markdown", paramLabel = "FILE", description = "Also write it as Markdown.")
  private @Nullable Path markdown;

  @Option(names = "--show-values", description = "Do not mask the values of rows and effects.")
  private boolean showValues;

  @Override
  public Integer call() {
    Config config = config();
    List<RouteConfig> routes = routes(config, name);
    Report report;
    try (Store store = new Store(config.store())) {
      Period period = options.period(config, store.now());
      ComparisonProgress progress = progress();
      List<FreshQueueReading> readings =
          routes.stream().map(route -> new FreshQueueReading(route, store)).toList();
      routes.forEach(new OutcomeFiles(store, config, progress::reached)::read);
      readings.forEach(FreshQueueReading::finish);
      report =
          new ReportGenerator(config, store, progress)
              .report(routes.stream().map(RouteConfig::name).toList(), period, showValues);
    }
    out().print((isJson() ? ReportFormat.JSON : ReportFormat.TEXT).render(report));
    out().flush();
    if (html != null) {
      CommandFiles.write(html, ReportFormat.HTML.render(report));
    }
    if (markdown != null) {
      CommandFiles.write(markdown, ReportFormat.MARKDOWN.render(report));
    }
    return switch (report.verdict()) {
      case PASS -> ExitCode.OK;
      case ABORT -> ExitCode.ABORT;
      case INCONCLUSIVE -> ExitCode.INCONCLUSIVE;
    };
  }
}
