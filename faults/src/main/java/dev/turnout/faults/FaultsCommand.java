package dev.turnout.faults;

import static java.util.Objects.requireNonNullElse;

import dev.turnout.faults.FaultSchedule.Trouble;
import dev.turnout.testkit.Scratch;
import dev.turnout.testkit.TestBroker;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The command behind {@code scripts/faults}. */
@Command(
    name = "scripts/faults",
    description =
        "Runs routers under seeded faults. Exits 1 on a broken promise, and 4 if a run could not be finished.")
public final class FaultsCommand implements Callable<Integer> {
  /** How far it looks for a seed with the wanted trouble. */
  private static final int SEEDS_PER_RUN = 10_000;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "The first run's seed; the others count on from it (default: random).")
  private long seed = ThreadLocalRandom.current().nextLong(1_000_000);

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "How many (default: one for each broker).")
  private @Nullable Integer runs;

  @Option(
      names = "--broker",
      paramLabel = "NAME",
      split = ",",
      description = "Only these, of ${COMPLETION-CANDIDATES}.")
  private List<Deployment> brokers = List.of(Deployment.values());

  @Option(
      names = "--trouble",
      paramLabel = "NAME",
      split = ",",
      description = "Only the seeds that have one of these, of ${COMPLETION-CANDIDATES}.")
  private List<Trouble> troubles = List.of(Trouble.values());

  @Option(
      names = "--parallel",
      paramLabel = "N",
      description = "Runs at once, on different brokers (default: 4).")
  private int parallel = 4;

  @Option(
      names = "--soak",
      paramLabel = "MINUTES",
      description = "Instead, run one router for this long and check that it levels off.")
  private @Nullable Integer soak;

  @Option(
      names = "--turnout",
      paramLabel = "FILE",
      description = "The command to test (default: this checkout's).")
  private Path launcher = Scratch.checkout().resolve("turnout");

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new FaultsCommand())
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setExitCodeExceptionMapper(e -> e instanceof CommandLine.ParameterException ? 2 : 4)
            .execute(arguments));
  }

  @Override
  public Integer call() throws IOException {
    int count = requireNonNullElse(runs, brokers.size());
    if (count < 1 || parallel < 1 || (soak != null && soak < 3)) {
      throw new CommandLine.ParameterException(
          new CommandLine(this),
          "--runs and --parallel must be at least 1, and --soak at least 3.");
    }
    launcher = launcher.toAbsolutePath();
    if (soak != null) {
      List<TestBroker> servers = brokers.stream().map(each -> each.broker).distinct().toList();
      return Soak.run(servers, Duration.ofMinutes(soak), launcher) ? 0 : 1;
    }
    List<FaultSchedule> schedules =
        LongStream.range(seed, seed + (long) count * SEEDS_PER_RUN)
            .mapToObj(
                each -> FaultSchedule.of(each, brokers.get(Math.floorMod(each, brokers.size()))))
            .filter(schedule -> troubles.stream().anyMatch(schedule::has))
            .limit(count)
            .toList();
    if (schedules.size() < count) {
      throw new CommandLine.ParameterException(
          new CommandLine(this), "That --trouble does not occur on that --broker.");
    }
    Path failures = Scratch.checkout().resolve("faults/target/failures");
    ExecutorService threads = Executors.newFixedThreadPool(parallel);
    Map<Deployment, CompletableFuture<?>> turns = new EnumMap<>(Deployment.class);
    List<CompletableFuture<FaultRun.Result>> pending = new ArrayList<>();
    for (FaultSchedule schedule : schedules) {
      CompletableFuture<FaultRun.Result> run =
          turns
              .getOrDefault(schedule.deployment(), CompletableFuture.completedFuture(0))
              .thenApplyAsync(
                  earlier -> tell(FaultRun.of(schedule, launcher, failures), failures), threads);
      turns.put(schedule.deployment(), run);
      pending.add(run);
    }
    List<FaultRun.Result> results = pending.stream().map(CompletableFuture::join).toList();
    summarise(results);
    if (results.stream().anyMatch(result -> !result.broken().isEmpty())) {
      return 1;
    }
    return results.stream().allMatch(FaultRun.Result::passed) ? 0 : 4;
  }

  private static synchronized FaultRun.Result tell(FaultRun.Result result, Path failures) {
    FaultSchedule schedule = result.schedule();
    System.out.printf(
        "%s %s: %d messages, %d duplicates, %d on both sides, %d s, %s%n",
        result.passed() ? "ok    " : "FAILED",
        schedule.title(),
        result.messages(),
        result.duplicates(),
        result.onBothSides(),
        result.took().toSeconds(),
        result.faults());
    if (!result.passed()) {
      System.out.print(Checker.describe(result.broken()));
      if (result.error() != null) {
        System.out.println(
            "  Not finished: " + result.error().toString().lines().findFirst().orElseThrow());
      }
      System.out.printf(
          "  Logs: %s%n  Again: scripts/faults --seed %d --broker %s%n",
          failures, schedule.seed(), schedule.deployment());
    }
    return result;
  }

  private static void summarise(List<FaultRun.Result> results) {
    System.out.printf(
        "%n| Broker | Runs | Failed | Messages | Duplicates | On both sides | Longest failover |%n|---|--:|--:|--:|--:|--:|--:|%n");
    results.stream()
        .collect(
            Collectors.groupingBy(
                result -> result.schedule().deployment(), TreeMap::new, Collectors.toList()))
        .forEach(
            (broker, own) ->
                System.out.printf(
                    Locale.ROOT,
                    "| %s | %d | %d | %,d | %,d | %,d | %s |%n",
                    broker,
                    own.size(),
                    own.stream().filter(result -> !result.passed()).count(),
                    own.stream().mapToLong(FaultRun.Result::messages).sum(),
                    own.stream().mapToLong(FaultRun.Result::duplicates).sum(),
                    own.stream().mapToLong(FaultRun.Result::onBothSides).sum(),
                    own.stream()
                        .flatMap(result -> result.failovers().stream())
                        .max(Duration::compareTo)
                        .map(took -> took.toSeconds() + " s")
                        .orElse("")));
    System.out.println(
        "\nFaults: "
            + results.stream()
                .flatMap(result -> result.faults().stream())
                .collect(Collectors.groupingBy(name -> name, TreeMap::new, Collectors.counting())));
    Map<String, Long> checked = new TreeMap<>();
    results.forEach(
        result -> result.checked().forEach((what, count) -> checked.merge(what, count, Long::sum)));
    System.out.println("Checked: " + checked);
  }
}
