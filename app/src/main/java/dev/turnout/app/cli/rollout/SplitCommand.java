package dev.turnout.app.cli.rollout;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.config.Config;
import dev.turnout.config.Percent;
import dev.turnout.config.edit.ConfigEditor;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.math.BigDecimal;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** Edits one percentage in the file. A running router follows within a second. */
public abstract class SplitCommand extends ResultCommand {
  private final String setting;

  @Parameters(index = "0", paramLabel = "ROUTE")
  private String route = "";

  @Parameters(index = "1", paramLabel = "N", description = "0 to 100, in steps of 0.01.")
  private String value = "";

  @Mixin private final ReasonOption reason = new ReasonOption();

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
    record(percent);
    return ExitCode.OK;
  }

  /** Comes after the edit, which must not wait for the store. */
  private void record(Percent percent) {
    try {
      Config config = config();
      // A new store is left for the router to make, since it may run as another user.
      if (StoreFallback.exists(config.store())) {
        try (Store store = new Store(config.store())) {
          String what = setting + " set to " + percent + " in the file";
          new RouteControls(store).record(route(config, route), "edit", what, reason.actor());
        }
      }
    } catch (StoreException e) {
      warn("the edit stands, but the history will not say who made it. " + e.getMessage());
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
