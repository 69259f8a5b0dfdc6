package dev.turnout.app.cli.rollout;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.comparator.ReportJson;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Database;
import dev.turnout.rollout.commands.Observer;
import dev.turnout.rollout.commands.Status;
import dev.turnout.store.Store;
import dev.turnout.store.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "status",
    description =
        "Says what is wrong with each route and what to do, then its figures. Needs no broker.",
    footer = {"%nExample:", "  turnout status --watch"})
public final class StatusCommand extends ResultCommand {
  private static final Duration REFRESH = Duration.ofSeconds(1);
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(2);
  private static final int RATE_OVER = 5;
  private static final String CLEAR = "\033[H\033[J";

  @Parameters(paramLabel = "ROUTE", arity = "0..1", description = "Only this route.")
  private @Nullable String name;

  @Option(names = "--watch", description = "Show it again every second, with rates, until Ctrl-C.")
  private boolean watch;

  /**
   * @param mistake why the file did not load, in which case only what the routers report is shown
   */
  private record Snapshot(Status status, @Nullable ConfigException mistake) {}

  /** Tells dead routers from a locked store, by a transaction that stores nothing. */
  private record WriteProbe(Database database) implements Observer {
    @Override
    public Optional<String> writeProblem() {
      try (Store store = new Store(database, PROBE_TIMEOUT)) {
        store.heartbeats().beat(List.of(), Duration.ZERO, () -> false);
        return Optional.empty();
      } catch (StoreException e) {
        return Optional.ofNullable(e.getMessage());
      }
    }
  }

  @Override
  public Integer call() throws InterruptedException {
    Snapshot snapshot = snapshot();
    if (watch) {
      watch(snapshot);
      return ExitCode.OK;
    }
    out().print(render(snapshot.status(), null));
    out().flush();
    if (snapshot.mistake() != null) {
      throw snapshot.mistake();
    }
    if (snapshot.status().problem() != null) {
      throw new CommandFailure(snapshot.status().problem());
    }
    return ExitCode.OK;
  }

  private Snapshot snapshot() {
    try {
      Config config = config();
      try (Store store = new Store(config.store())) {
        List<RouteConfig> routes = routes(config, name);
        return new Snapshot(Status.of(routes, store, new WriteProbe(config.store())), null);
      }
    } catch (ConfigException mistake) {
      return new Snapshot(
          StoreFallback.ask(
              file(), name, mistake, (store, routes) -> Status.ofRouters(routes, store)),
          mistake);
    }
  }

  private void watch(Snapshot first) throws InterruptedException {
    Deque<Status> recent = new ArrayDeque<>();
    // An output error means that the reader has gone, as after `| head`.
    for (Snapshot snapshot = first; !out().checkError(); snapshot = nextSnapshot()) {
      Status status = snapshot.status();
      String before =
          isJson()
              ? ""
              : (Terminal.isInteractive() ? CLEAR : "\n") + Terminal.time(status.at()) + "\n";
      out().print(before + render(status, recent.peekFirst()));
      out().flush();
      String problem =
          snapshot.mistake() == null ? status.problem() : snapshot.mistake().getMessage();
      if (problem != null) {
        warn(problem);
      }
      recent.addLast(status);
      if (recent.size() > RATE_OVER) {
        recent.removeFirst();
      }
      Thread.sleep(REFRESH.toMillis());
    }
  }

  /** Tolerates a file that does not load, so that a half-done edit does not end the watch. */
  private Snapshot nextSnapshot() {
    try {
      return snapshot();
    } catch (ConfigException mistake) {
      return new Snapshot(new Status(Instant.now(), Map.of(), mistake.getMessage()), mistake);
    }
  }

  private String render(Status status, @Nullable Status earlier) {
    return isJson() ? ReportJson.write(status) : StatusText.of(status, earlier);
  }
}
