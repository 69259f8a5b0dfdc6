package dev.turnout.app.cli.rollout;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.config.Percent;
import dev.turnout.config.edit.ConfigEditor;
import dev.turnout.connections.ConfigException;
import java.math.BigDecimal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** Edits one percentage in the file. A running router follows within a second. */
public abstract class SplitCommand extends ResultCommand {
  private final String setting;

  @Parameters(index = "0", paramLabel = "ROUTE")
  private String route = "";

  @Parameters(index = "1", paramLabel = "N", description = "0 to 100, in steps of 0.01.")
  private String value = "";

  record Result(String route, String setting, BigDecimal value) {}

  private SplitCommand(String setting) {
    this.setting = setting;
  }

  @Override
  public Integer call() {
    Percent percent;
    try {
      percent = Percent.parse(value);
    } catch (IllegalArgumentException e) {
      throw new ConfigException(
          "The " + setting + " \"" + Terminal.text(value) + "\" " + e.getMessage() + ".", e);
    }
    ConfigEditor.set(file(), route, setting, percent);
    print(
        new Result(route, setting, percent.value()),
        route + ": " + setting + " is now " + percent + " in " + file());
    warnIfInvalid();
    return ExitCode.OK;
  }

  private void warnIfInvalid() {
    try {
      config();
    } catch (ConfigException e) {
      warn(
          "the file does not load here. A router that finds the same takes only a lower share from it: "
              + e.getMessage());
    }
  }

  @Command(
      name = "share",
      description = "Sets the percent of keys that go to the candidate. 0 rolls back.",
      footer = {"%nExample:", "  turnout share orders 10"})
  public static final class Share extends SplitCommand {
    Share() {
      super("share");
    }
  }

  @Command(
      name = "mirror",
      description = "Sets the percent of keys whose legacy messages are also copied to the shadow.",
      footer = {"%nExample:", "  turnout mirror orders 100"})
  public static final class Mirror extends SplitCommand {
    Mirror() {
      super("mirror");
    }
  }
}
