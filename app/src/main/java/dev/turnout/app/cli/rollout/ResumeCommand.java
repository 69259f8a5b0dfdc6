package dev.turnout.app.cli.rollout;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.store.Store;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "resume",
    description =
        "Clears a rollback or a frozen plan. After a rollback, a plan starts from its first step.",
    footer = {"%nExample:", "  turnout resume orders --reason \"the rounding is fixed\""})
public final class ResumeCommand extends ResultCommand {
  @Parameters(paramLabel = "ROUTE", description = "The route.")
  private String name = "";

  @Mixin private final ReasonOption reason = new ReasonOption();

  @Override
  public Integer call() {
    Config config = config();
    RouteConfig route = route(config, name);
    try (Store store = new Store(config.store())) {
      RouteControls.Result result = new RouteControls(store).resume(route, reason.actor());
      String words =
          !result.changed()
              ? " was neither rolled back nor frozen."
              : route.plan() == null
                  ? " is resumed, and returns to share " + route.split().share() + "."
                  : " is resumed, and its plan climbs on fresh evidence.";
      print(result, name + words);
      if (result.warning() != null) {
        warn(result.warning());
      }
    }
    return ExitCode.OK;
  }
}
