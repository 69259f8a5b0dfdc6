package dev.turnout.app.cli.setup;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.Subcommand;
import dev.turnout.app.run.TurnoutService;
import dev.turnout.router.RouteStatus;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;

@Command(
    name = "run",
    description =
        "Routes, collects evidence, follows edits of the file and writes the nightly report.",
    footer = {"%nExample:", "  turnout run -c /etc/turnout/turnout.yaml"})
public final class RunCommand extends Subcommand {
  private volatile int exit = ExitCode.OK;

  @Override
  public Integer call() throws InterruptedException {
    CompletableFuture<TurnoutService> started = new CompletableFuture<>();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(started), "shutdown"));
    try {
      started.complete(TurnoutService.start(file(), System.getenv()));
      failIfNoRouteCanStart(started.join());
    } catch (RuntimeException e) {
      exit = ExitCode.of(e);
      started.completeExceptionally(e);
      throw e;
    }
    Thread.currentThread().join();
    return exit;
  }

  /** A wrong password or a missing queue ends the process, unless that would stop another route. */
  private static void failIfNoRouteCanStart(TurnoutService service) throws InterruptedException {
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

  /** The JVM would exit with 143 after SIGTERM, which supervisors read as a crash. */
  private void stop(CompletableFuture<TurnoutService> started) {
    started
        .thenAccept(TurnoutService::close)
        .orTimeout(TurnoutService.STOP_WITHIN.toSeconds(), TimeUnit.SECONDS)
        .exceptionally(neverStarted -> null)
        .join();
    Runtime.getRuntime().halt(exit);
  }
}
