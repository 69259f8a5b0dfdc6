package dev.turnout.app.cli.setup;

import dev.turnout.app.check.CheckResult;
import dev.turnout.app.check.ProcessCheck;
import dev.turnout.app.check.RouteSetupCheck;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.common.DaemonThreads;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "check",
    description =
        "Tries the broker, store, endpoints, outcome files and row queries. Takes no message.",
    footer = {"%nExample:", "  turnout check --create"})
public final class CheckCommand extends ResultCommand {
  private static final int AT_ONCE = 8;

  @Parameters(paramLabel = "ROUTE", arity = "0..1", description = "Only this route.")
  private @Nullable String name;

  @Option(names = "--create", description = "Create missing destinations and dead-letter queues.")
  private boolean create;

  /** The errors and warnings here concern no single route. */
  record Result(
      boolean ok, List<String> errors, List<String> warnings, Map<String, CheckResult> routes) {}

  @Override
  public Integer call() {
    Config config = config();
    List<RouteConfig> routes = routes(config, name);
    CheckResult process = ProcessCheck.of(config);
    print("turnout", process);
    Map<String, CheckResult> results = new LinkedHashMap<>();
    start(config, routes)
        .forEach(
            (route, check) -> {
              CheckResult found = check.join();
              results.put(route, found);
              print(route, found);
              if (!isJson() && found.passed()) {
                out().println(route + ": ok");
              }
            });
    boolean ok = process.passed() && results.values().stream().allMatch(CheckResult::passed);
    if (isJson()) {
      printJson(new Result(ok, process.errors(), process.warnings(), results));
    }
    return ok ? ExitCode.OK : ExitCode.FAILURE;
  }

  private Map<String, CompletableFuture<CheckResult>> start(
      Config config, List<RouteConfig> routes) {
    // Routes can share a dead-letter queue, which only the first should create.
    ExecutorService threads =
        Executors.newFixedThreadPool(create ? 1 : AT_ONCE, DaemonThreads.named("check"));
    Map<String, CompletableFuture<CheckResult>> checks = new LinkedHashMap<>();
    for (RouteConfig route : routes) {
      checks.put(
          route.name(),
          CompletableFuture.supplyAsync(() -> RouteSetupCheck.of(config, route, create), threads));
    }
    threads.shutdown();
    return checks;
  }

  private void print(String subject, CheckResult found) {
    if (!isJson()) {
      printEach(subject + ": created ", found.created());
      printEach(subject + ": warning: ", found.warnings());
      printEach(subject + ": error: ", found.errors());
    }
  }

  private void printEach(String lead, List<String> texts) {
    texts.forEach(text -> out().println(lead + Terminal.text(text)));
  }
}
