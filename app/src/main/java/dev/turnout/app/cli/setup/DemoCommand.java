package dev.turnout.app.cli.setup;

import dev.turnout.app.LogSetup;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.Subcommand;
import dev.turnout.app.demo.Demo;
import dev.turnout.connections.ConfigException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "demo",
    description = "Plays a whole migration in about a minute, in the folder turnout-demo.",
    footer = {
      "%nExamples:",
      "  turnout demo",
      "  turnout demo --broker amqp://guest:guest@127.0.0.1:5672/%%2f"
    })
public final class DemoCommand extends Subcommand {
  @Option(
      names = "--broker",
      paramLabel = "URL",
      description = "Play it on this broker, on new queues, instead of a SQLite jobs table.")
  private @Nullable String broker;

  @Option(names = "--rate", paramLabel = "N", description = "Orders per second (default: 60).")
  private int rate = 60;

  @Override
  public Integer call() throws Exception {
    if (rate < 1) {
      throw new ConfigException("--rate must be at least 1.");
    }
    LogSetup.onlyWarnings();
    Demo.play(Path.of("turnout-demo"), broker, rate, out());
    return ExitCode.OK;
  }
}
