package dev.turnout.app.cli.evidence;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.CommandFiles;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.PeriodOptions;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.brokers.Broker;
import dev.turnout.comparator.ReportGenerator;
import dev.turnout.comparator.ReportJson;
import dev.turnout.comparator.report.Fixture;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.rows.RowsException;
import dev.turnout.shadowwriter.files.OutcomeFiles;
import dev.turnout.store.Store;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "export",
    description = "Prints a message and both sides' results as a JSON test fixture, unmasked.",
    footer = {"%nExample:", "  turnout export orders 39560ed7 --out rounding.json"})
public final class ExportCommand extends ResultCommand {
  @Parameters(index = "0", paramLabel = "ROUTE", description = "The route.")
  private String name = "";

  @Parameters(index = "1", paramLabel = "MESSAGE_ID", description = "As the report names it.")
  private String id = "";

  @Mixin private final PeriodOptions options = new PeriodOptions();

  @Option(names = "--out", paramLabel = "FILE", description = "Write to this file instead.")
  private @Nullable Path file;

  @Override
  public Integer call() {
    Config config = config();
    RouteConfig route = route(config, name);
    Fixture fixture;
    try (Store store = new Store(config.store());
        Broker broker = route.broker().open()) {
      new OutcomeFiles(store, config).read(route);
      fixture =
          new ReportGenerator(config, store)
              .fixture(
                  route,
                  options.period(config, store.now()),
                  id,
                  copy -> broker.restore(copy.body(), copy.metadata()))
              .orElseThrow(
                  () ->
                      new CommandFailure(
                          "Route %s has no message %s in the period; try an earlier --since."
                              .formatted(name, Terminal.text(id))));
    } catch (RowsException e) {
      throw new CommandFailure("The message's rows cannot be read: " + e.getMessage(), e);
    }
    if (fixture.message() == null) {
      warn("the store holds no copy of this message, so the fixture has only its results.");
    }
    if (file == null) {
      printJson(fixture);
    } else {
      CommandFiles.write(file, ReportJson.write(fixture));
    }
    return ExitCode.OK;
  }
}
