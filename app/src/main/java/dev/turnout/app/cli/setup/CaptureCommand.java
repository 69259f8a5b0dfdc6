package dev.turnout.app.cli.setup;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.Subcommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.capture.install.CaptureInstaller;
import dev.turnout.comparator.report.ReportText;
import dev.turnout.connections.ConfigException;
import java.util.List;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "capture",
    description = "Installs or removes the triggers and routines with which a shadow is rewound.",
    subcommands = {CaptureCommand.Install.class, CaptureCommand.Remove.class},
    footer = {"%nExample:", "  turnout capture install orders --print"})
public final class CaptureCommand {
  /** What both commands take. */
  abstract static class Change extends Subcommand {
    @Parameters(paramLabel = "ROUTE", description = "The route.")
    String name = "";

    @Option(names = "--print", description = "Print the SQL for review, and change nothing.")
    private boolean print;

    /** Returns what to tell the user when it has been applied. */
    abstract String make(CaptureInstaller installer, CaptureConfig capture);

    @Override
    public Integer call() {
      CaptureConfig capture = route(config(), name).capture();
      if (capture == null) {
        throw new ConfigException(
            "Route %s has no `capture`; add it, with a `database` and a `sandbox`."
                .formatted(name));
      }
      try (CaptureInstaller installer =
          print
              ? CaptureInstaller.printing(name, capture, out())
              : CaptureInstaller.applying(name, capture)) {
        String done = make(installer, capture);
        if (!print) {
          out().println(Terminal.text(done));
        }
      }
      out().flush();
      return ExitCode.OK;
    }
  }

  @Command(
      name = "install",
      description =
          "Installs capture in the route's databases, or renews it after a schema change.",
      footer = {"%nExample:", "  turnout capture install orders"})
  static final class Install extends Change {
    @Option(
        names = "--insert-ids-checked",
        description =
            "For MySQL: no code reads from its driver an id that it passed to LAST_INSERT_ID().")
    private boolean insertIdsChecked;

    @Override
    String make(CaptureInstaller installer, CaptureConfig capture) {
      List<String> tables =
          (insertIdsChecked ? installer.withInsertIdsChecked() : installer).install();
      return "Capture of %s is installed on %s: %s. Set TURNOUT_ROUTE=%s for its workers."
          .formatted(name, ReportText.count(tables.size(), "table"), ReportText.some(tables), name);
    }
  }

  @Command(
      name = "remove",
      description = "Removes the route's capture, with its recordings, from its databases.",
      footer = {"%nExample:", "  turnout capture remove orders"})
  static final class Remove extends Change {
    @Override
    String make(CaptureInstaller installer, CaptureConfig capture) {
      Set<String> others = installer.remove();
      return "Capture of %s is removed from %s%s. Take `capture` out of the route too."
          .formatted(
              name,
              capture.database(),
              others.isEmpty()
                  ? ""
                  : ", apart from what " + String.join(" and ", others) + " still uses");
    }
  }
}
