package dev.turnout.app.cli.deadletters;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.CommandFailure;
import dev.turnout.app.RouteConnections;
import dev.turnout.app.cli.ExitCode;
import dev.turnout.app.cli.ResultCommand;
import dev.turnout.app.cli.Terminal;
import dev.turnout.app.cli.TimeArgument;
import dev.turnout.brokers.BrokerException;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.deadletters.DeadLetterFilter;
import dev.turnout.rollout.deadletters.DeadLetterScan;
import dev.turnout.rollout.deadletters.DeadLetterScan.Purpose;
import dev.turnout.rollout.deadletters.RouteDeadLetter;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The base of the {@code dlq} commands: their filters, and asking before a harmful read. */
abstract class DlqSubcommand extends ResultCommand {
  private static final Duration WIND_DOWN = Duration.ofSeconds(30);

  @Parameters(index = "0", paramLabel = "ROUTE", description = "The route.")
  String name = "";

  @Option(
      names = "--side",
      paramLabel = "SIDE",
      description = "Only those of legacy, candidate or shadow.")
  @Nullable Side side;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "Only this letter or message; repeatable.")
  Set<String> ids = new HashSet<>();

  @Option(names = "--job-type", paramLabel = "TYPE", description = "Only this type; repeatable.")
  private Set<String> jobTypes = new HashSet<>();

  @Option(
      names = "--error",
      paramLabel = "TEXT",
      description = "Only those whose reason has this text.")
  private @Nullable String error;

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "Only those that failed since: 2h, 2027-01-31 or 2027-01-31T14:05:00Z.")
  private @Nullable String since;

  @Option(
      names = "--until",
      paramLabel = "WHEN",
      description = "Only those that failed until then.")
  private @Nullable String until;

  @Option(names = "--limit", paramLabel = "N", description = "At most this many, oldest first.")
  private @Nullable Long limit;

  @Option(
      names = "--yes",
      description = "Do not ask, before a deletion or a look that uses up a delivery attempt.")
  boolean yes;

  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();
  private volatile boolean asking;

  /** A route that is open for the length of the command. */
  record OpenRoute(Config config, RouteConfig route, RouteConnections connections, Store store) {}

  abstract void run(OpenRoute opened);

  @Override
  public final Integer call() {
    if (limit(1) < 1) {
      throw new ConfigException("--limit must be at least 1.");
    }
    Config config = config();
    RouteConfig route = route(config, name);
    try (Store store = new Store(config.store());
        RouteConnections connections = new RouteConnections(route)) {
      Set<Side> known = connections.deadLetterSides();
      if (side == null ? known.isEmpty() : !known.contains(side)) {
        warn(
            "the file names no `dlq` for "
                + (side == null ? "any side" : side.label())
                + ", so only parked messages are read.");
      }
      run(new OpenRoute(config, route, connections, store));
    } catch (CommandFailure | BrokerException e) {
      // Print the error here, since after Ctrl-C the process ends when this method returns.
      warn(e.getMessage());
      return ExitCode.FAILURE;
    } finally {
      ended.complete(true);
    }
    return ExitCode.OK;
  }

  final long limit(long usual) {
    return limit == null ? usual : limit;
  }

  final Set<Side> sides(Side... usual) {
    return side == null ? Set.of(usual) : Set.of(side);
  }

  final DeadLetterScan open(OpenRoute opened, Set<Side> sides, Purpose purpose) {
    ZoneId zone = opened.config().reports().zone();
    Instant now = opened.store().now();
    DeadLetterFilter filter =
        new DeadLetterFilter(
            ids,
            jobTypes,
            error,
            since == null ? null : TimeArgument.of("--since", since, zone, now),
            until == null ? null : TimeArgument.of("--until", until, zone, now));
    DeadLetterScan letters = scan(opened, sides, filter, purpose);
    String cost = letters.costOfLooking().orElse(null);
    if (cost == null || yes) {
      return letters;
    }
    // An open pass would keep others and the guard waiting for the answer.
    letters.close();
    if (!agrees(cost)) {
      throw new ConfigException(cost + " Nothing was read; add --yes to go on all the same.");
    }
    return scan(opened, sides, filter, purpose);
  }

  /** Opens a pass without asking, and without the command's filters. */
  final DeadLetterScan scan(
      OpenRoute opened, Set<Side> sides, Predicate<RouteDeadLetter> filter, Purpose purpose) {
    DeadLetterScan letters =
        DeadLetterScan.open(
            opened.route(), opened.connections(), opened.store(), sides, filter, purpose);
    Runtime.getRuntime().addShutdownHook(new Thread(() -> windDown(letters), "shutdown"));
    return letters;
  }

  /** On Ctrl-C, lets the command remove the messages that it sent and release the others. */
  private void windDown(DeadLetterScan letters) {
    letters.interrupt();
    if (!asking) {
      ended.completeOnTimeout(false, WIND_DOWN.toSeconds(), TimeUnit.SECONDS).join();
    }
  }

  final boolean agrees(String cost) {
    out().flush();
    asking = true;
    String answer =
        Terminal.isInteractive()
            ? requireNonNull(System.console()).readLine("%s Go on? [y/N] ", cost)
            : null;
    asking = false;
    return answer != null && answer.strip().matches("(?i)y(es)?");
  }
}
