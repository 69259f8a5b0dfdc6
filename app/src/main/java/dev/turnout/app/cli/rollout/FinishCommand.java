package dev.turnout.app.cli.rollout;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.RouteConnections;
import dev.turnout.app.cli.CommandFiles;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.FreshQueueReading;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.comparator.Period;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.render.Html;
import dev.turnout.comparator.report.Report;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.commands.FinishCheck;
import dev.turnout.shadowwriter.files.OutcomeFiles;
import dev.turnout.store.Store;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "finish",
    description =
        "Checks that legacy and the router can be removed, and prints the steps and a sign-off. Changes nothing.",
    footer = {
      "%nExits 4 while they cannot.",
      "%nExample:",
      "  turnout finish orders --html sign-off.html"
    })
public final class FinishCommand extends ResultCommand {
  @Parameters(paramLabel = "ROUTE", description = "The route.")
  private String name = "";

  @Option(names = "--keep-router", description = "Remove only legacy.")
  private boolean keepRouter;

  @Option(
      names = "--abandon",
      description = "Remove the new consumer and the router, and go back to legacy.")
  private boolean abandon;

  @Option(
      names = "--html",
      paramLabel = "FILE",
      description = "Also write the sign-off, with the last day's report.")
  private @Nullable Path html;

  @Override
  public Integer call() {
    if (keepRouter && abandon) {
      throw new ConfigException("--keep-router and --abandon exclude each other.");
    }
    FinishCheck.Ending ending =
        abandon
            ? FinishCheck.Ending.ABANDON
            : keepRouter ? FinishCheck.Ending.KEEP_ROUTER : FinishCheck.Ending.COMPLETE;
    Config config = config();
    RouteConfig route = route(config, name);
    Report report;
    FinishCheck.SignOff signOff;
    try (Store store = new Store(config.store());
        RouteConnections connections = new RouteConnections(route)) {
      ComparisonProgress progress = progress();
      new OutcomeFiles(store, config, progress::reached).read(route);
      new FreshQueueReading(route, store).finish();
      Period lastDay = Period.since(store.now().minus(FinishCheck.QUIET));
      report = new ReportGenerator(config, store, progress).report(List.of(name), lastDay, false);
      signOff =
          new FinishCheck(route, connections, store, ending)
              .check(requireNonNull(report.routes().get(name)), store.now(), err()::println);
    }
    print(signOff, () -> words(signOff));
    if (html != null) {
      CommandFiles.write(html, Html.of(new SignOffPage(signOff, report).page()));
    }
    if (!signOff.ready()) {
      throw new CommandFailure("Route " + name + " is not ready to be finished.");
    }
    return ExitCode.OK;
  }

  private void words(FinishCheck.SignOff signOff) {
    PrintWriter out = out();
    out.println(
        Terminal.painted(
            Terminal.Tone.TITLE, "Sign-off of " + name + " at " + Terminal.time(signOff.at())));
    for (FinishCheck.Condition condition : signOff.conditions()) {
      String mark =
          condition.met()
              ? Terminal.painted(Terminal.Tone.GOOD, "ok     ")
              : Terminal.painted(Terminal.Tone.BAD, "not met");
      out.println("  " + mark + "  " + Terminal.text(condition.detail()));
    }
    if (signOff.ready()) {
      out.printf("%nMessages routed%n");
      signOff
          .routed()
          .forEach((side, count) -> Terminal.field(out, side, ReportText.number(count)));
      out.printf("%nThe way here%n");
      signOff.history().forEach(change -> out.println(HistoryCommand.line(change)));
      out.printf("%nSteps%n");
      for (int i = 0; i < signOff.steps().size(); i++) {
        out.println("  " + (i + 1) + ". " + Terminal.text(signOff.steps().get(i)));
      }
    }
  }
}
