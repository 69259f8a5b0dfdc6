package dev.turnout.app.cli.setup;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ServiceCommand;
import dev.turnout.app.run.TurnoutService;
import dev.turnout.router.RouteStatus;
import java.util.Map;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description =
        "Routes, collects evidence, follows edits of the file and writes the nightly report.",
    footer = {"%nExample:", "  turnout run -c /etc/turnout/turnout.yaml"})
public final class RunCommand extends ServiceCommand<TurnoutService> {
  @Override
  protected TurnoutService start() {
    return TurnoutService.start(file(), System.getenv());
  }

  /** A wrong password or a missing queue ends the process, unless that would stop another route. */
  @Override
  protected void afterStart(TurnoutService service) throws InterruptedException {
    while (true) {
      Map<String, RouteStatus> routes = service.statuses();
      if (routes.values().stream().allMatch(route -> route.state() == RouteStatus.State.BLOCKED)) {
        throw new CommandFailure(
            routes.entrySet().stream()
                .map(route -> "route " + route.getKey() + ": " + route.getValue().problem())
                .collect(Collectors.joining("\n")));
      }
      if (routes.values().stream()
          .anyMatch(
              route ->
                  route.state() != RouteStatus.State.BLOCKED
                      && route.state() != RouteStatus.State.CONNECTING)) {
        return;
      }
      Thread.sleep(50);
    }
  }
}
