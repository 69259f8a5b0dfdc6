package dev.turnout.app.cli.rollout;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ReasonOption;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.rollout.commands.Rollback;
import dev.turnout.rollout.commands.RouteControls;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(
    name = "rollback",
    description =
        "Holds the share at 0 on every router until `resume`, and reclaims the candidate's backlog. Waits until the routers have followed. Leaves the file alone.",
    footer = {"%nExample:", "  turnout rollback orders --reason \"invoices are a cent off\""})
public final class RollbackCommand extends ResultCommand {
  @Parameters(paramLabel = "ROUTE", description = "The route.")
  private String name = "";

  @Mixin private final ReasonOption reason = new ReasonOption();

  @Override
  public Integer call() {
    String otherWay = " Nothing is rolled back; use `turnout share " + name + " 0`.";
    try {
      return rollBack();
    } catch (ConfigException e) {
      throw new ConfigException(e.getMessage() + otherWay, e);
    } catch (StoreException e) {
      throw new CommandFailure(e.getMessage() + otherWay, e);
    }
  }

  private int rollBack() {
    try {
      Config config = config();
      RouteConfig route = route(config, name);
      try (Store store = new Store(config.store())) {
        return carryOut(new Rollback(store, config, route));
      }
    } catch (ConfigException mistake) {
      int exit =
          StoreFallback.ask(
              file(), name, mistake, (store, routes) -> carryOut(new Rollback(store, name)));
      warn("the file has a mistake, which did not stop the rollback: " + mistake.getMessage());
      return exit;
    }
  }

  private int carryOut(Rollback rollback) {
    try (rollback) {
      RouteControls.Result result = rollback.make(reason.actor());
      if (result.warning() != null) {
        warn(result.warning());
      }
      String doubt = rollback.awaitRouters();
      if (doubt != null) {
        throw new CommandFailure(
            "The rollback is recorded, but the candidate may still be fed. %s To be sure, set the share to 0 in every router's file."
                .formatted(doubt));
      }
      print(
          result,
          "%s %s rolled back. `turnout status` shows the reclaim, and `turnout resume %s` undoes it."
              .formatted(name, result.changed() ? "is" : "was already", name));
      return ExitCode.OK;
    }
  }
}
