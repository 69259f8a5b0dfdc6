package dev.turnout.app.cli.rollout;

import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.store.Store;
import dev.turnout.store.tables.HistoryEntry;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "history",
    description = "Lists what changed on each route, when and why, oldest first.",
    footer = {"%nExample:", "  turnout history orders --limit 20"})
public final class HistoryCommand extends ResultCommand {
  private record Printed(Map<String, List<HistoryEntry>> routes) {}

  @Parameters(paramLabel = "ROUTE", arity = "0..1", description = "Only this route.")
  private @Nullable String name;

  @Option(names = "--limit", paramLabel = "N", description = "The last N of each (default: 100).")
  private int limit = 100;

  @Override
  public Integer call() {
    if (limit < 1) {
      throw new ConfigException("--limit must be at least 1.");
    }
    Config config = config();
    Map<String, List<HistoryEntry>> changes = new LinkedHashMap<>();
    try (Store store = new Store(config.store())) {
      for (RouteConfig route : routes(config, name)) {
        changes.put(route.name(), store.history().last(route.name(), limit));
      }
    }
    print(new Printed(changes), () -> changes.forEach(this::words));
    return ExitCode.OK;
  }

  private void words(String route, List<HistoryEntry> changes) {
    out().println(route + (changes.isEmpty() ? ": nothing yet" : ""));
    changes.forEach(change -> out().println(line(change)));
  }

  static String line(HistoryEntry change) {
    return "  %s  %-12s %s"
        .formatted(Terminal.time(change.at()), change.cause(), Terminal.text(change.text()));
  }
}
