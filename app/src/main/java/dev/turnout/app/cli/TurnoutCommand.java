package dev.turnout.app.cli;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.SafeText;
import dev.turnout.app.cli.deadletters.DlqCommand;
import dev.turnout.app.cli.evidence.CompareCommand;
import dev.turnout.app.cli.evidence.ExportCommand;
import dev.turnout.app.cli.evidence.ForgetCommand;
import dev.turnout.app.cli.evidence.ReplayCommand;
import dev.turnout.app.cli.rollout.DeliverCommand;
import dev.turnout.app.cli.rollout.FinishCommand;
import dev.turnout.app.cli.rollout.HistoryCommand;
import dev.turnout.app.cli.rollout.ResumeCommand;
import dev.turnout.app.cli.rollout.RollbackCommand;
import dev.turnout.app.cli.rollout.SplitCommand;
import dev.turnout.app.cli.rollout.StatusCommand;
import dev.turnout.app.cli.setup.CaptureCommand;
import dev.turnout.app.cli.setup.CheckCommand;
import dev.turnout.app.cli.setup.DemoCommand;
import dev.turnout.app.cli.setup.ExplainCommand;
import dev.turnout.app.cli.setup.InitCommand;
import dev.turnout.app.cli.setup.RunCommand;
import dev.turnout.brokers.BrokerException;
import dev.turnout.capture.CaptureException;
import dev.turnout.common.Causes;
import dev.turnout.comparator.join.TooMuchEvidenceException;
import dev.turnout.connections.ConfigException;
import dev.turnout.store.StoreException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.Objects;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.HelpCommand;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The command line: its commands, and how failures become a sentence and an exit code. */
@Command(
    name = "turnout",
    description = "Moves a queue's work from a legacy consumer to a new one, with evidence.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = TurnoutCommand.Version.class,
    subcommands = {
      DemoCommand.class,
      InitCommand.class,
      CheckCommand.class,
      CaptureCommand.class,
      RunCommand.class,
      StatusCommand.class,
      SplitCommand.Share.class,
      SplitCommand.Mirror.class,
      RollbackCommand.class,
      ResumeCommand.class,
      HistoryCommand.class,
      ExplainCommand.class,
      CompareCommand.class,
      ReplayCommand.class,
      ExportCommand.class,
      DlqCommand.class,
      ForgetCommand.class,
      FinishCommand.class,
      DeliverCommand.class,
      CompletionCommand.class,
      HelpCommand.class
    },
    footer =
        "%nExit codes: 0 success or pass, 1 abort, 2 bad usage or configuration, 3 inconclusive, 4 any other failure.")
public final class TurnoutCommand {
  /** May stand before or after the command's name. */
  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      description = "The configuration file (default: turnout.yaml).")
  Path file = Path.of("turnout.yaml");

  private TurnoutCommand() {}

  public static int execute(PrintWriter out, PrintWriter err, String... arguments) {
    return commandLine()
        .setOut(out)
        .setErr(err)
        .setParameterExceptionHandler((wrong, all) -> misused(wrong, err))
        .setExecutionExceptionHandler(
            (failure, command, parsed) -> failed(Causes.unwrap(failure), err))
        .execute(arguments);
  }

  static CommandLine commandLine() {
    return new CommandLine(new TurnoutCommand())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true);
  }

  private static int misused(ParameterException wrong, PrintWriter err) {
    CommandLine command = wrong.getCommandLine();
    if (command.getParent() == null && command.getParseResult().originalArgs().isEmpty()) {
      command.usage(err);
    } else {
      // The message repeats the arguments, and the rest of a URL may hold a password.
      Terminal.warn(
          err,
          String.valueOf(wrong.getMessage()).replaceAll("(?s)://.*?('(?=, |$)|$)", "://...$1"));
      UnmatchedArgumentException.printSuggestions(wrong, err);
      err.println("See `" + command.getCommandSpec().qualifiedName() + " --help`.");
    }
    return ExitCode.USAGE;
  }

  private static int failed(Throwable failure, PrintWriter err) {
    if (failure instanceof ConfigException
        || failure instanceof BrokerException
        || failure instanceof UncheckedIOException
        || failure instanceof StoreException
        || failure instanceof CaptureException
        || failure instanceof TooMuchEvidenceException
        || failure instanceof CommandFailure) {
      Terminal.warn(err, failure.getMessage());
    } else {
      Terminal.warn(err, SafeText.withoutPasswords(failure.toString()));
    }
    LoggerFactory.getLogger(TurnoutCommand.class).debug("The cause", failure);
    return ExitCode.of(failure);
  }

  static final class Version implements IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Version.class.getPackage().getImplementationVersion();
      return new String[] {"turnout " + Objects.requireNonNullElse(version, "(not packaged)")};
    }
  }
}
