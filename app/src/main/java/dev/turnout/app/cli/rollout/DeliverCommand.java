package dev.turnout.app.cli.rollout;

import dev.turnout.app.cli.ServiceCommand;
import dev.turnout.app.run.DeliveryService;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.config.reload.ConfigWatcher;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "deliver",
    description =
        "After `finish`: posts the source's jobs to the candidate's url, with no routing and no store.",
    footer = {"%nExample:", "  turnout deliver orders"})
public final class DeliverCommand extends ServiceCommand<DeliveryService> {
  @Parameters(paramLabel = "ROUTE", arity = "0..1", description = "Only this route.")
  private @Nullable String name;

  @Override
  protected DeliveryService start() {
    ConfigWatcher watcher =
        new ConfigWatcher(file(), System.getenv(), ConfigFile.installedBrokers());
    return DeliveryService.start(watcher, routes(watcher.config(), name));
  }
}
