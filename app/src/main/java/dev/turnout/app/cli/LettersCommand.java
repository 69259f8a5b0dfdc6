package dev.turnout.app.cli;

import static java.util.Objects.requireNonNull;

import dev.turnout.app.Connections;
import dev.turnout.app.Failure;
import dev.turnout.brokers.BrokerException;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.messages.Side;
import dev.turnout.rollout.letters.LetterFilter;
import dev.turnout.rollout.letters.Letters;
import dev.turnout.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The base of the {@code dlq} commands: their filters, and asking before a harmful read. */
abstract class LettersCommand extends ResultCommand {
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

  @Option(names = "--yes", description = "Go on even where looking uses up a delivery attempt.")
  private boolean yes;

  private final CompletableFuture<Boolean> ended = new CompletableFuture<>();

  /** A route that is open for the length of the command. */
  record Desk(Config config, RouteConfig route, Connections connections, Store store) {}

  abstract void run(Desk desk);

  @Override
  public final Integer call() {
    if (limit(1) < 1) {
      throw new ConfigException("--limit must be at least 1.");
    }
    Config config = config();
    RouteConfig route = route(config, name);
    try (Store store = new Store(config.store());
        Connections connections = new Connections(route)) {
      Set<Side> known = connections.deadLetterSides();
      if (side == null ? known.isEmpty() : !known.contains(side)) {
        warn(
            "the file names no `dlq` for "
                + (side == null ? "any side" : side.label())
                + ", so only parked messages are read.");
      }
      run(new Desk(config, route, connections, store));
    } catch (Failure | BrokerException e) {
      // Print the error here, since after Ctrl-C the process ends when this method returns.
      warn(e.getMessage());
      return Exit.FAILURE;
    } finally {
      ended.complete(true);
    }
    return Exit.OK;
  }

  final long limit(long usual) {
    return limit == null ? usual : limit;
  }

  final Set<Side> sides(Side... usual) {
    return side == null ? Set.of(usual) : Set.of(side);
  }

  final Letters open(Desk desk, Set<Side> sides) {
    ZoneId zone = desk.config().reports().zone();
    Instant now = desk.store().now();
    LetterFilter filter =
        new LetterFilter(
            ids,
            jobTypes,
            error,
            since == null ? null : Moment.of("--since", since, zone, now),
            until == null ? null : Moment.of("--until", until, zone, now));
    Letters letters = Letters.open(desk.route(), desk.connections(), desk.store(), sides, filter);
    String cost = letters.costOfLooking().orElse(null);
    if (cost != null && !yes && !agrees(cost)) {
      letters.close();
      throw new ConfigException(cost + " Nothing was read; add --yes to go on all the same.");
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> windDown(letters), "shutdown"));
    return letters;
  }

  /** On Ctrl-C, lets the command remove the messages that it sent and release the others. */
  private void windDown(Letters letters) {
    letters.interrupt();
    ended.completeOnTimeout(false, WIND_DOWN.toSeconds(), TimeUnit.SECONDS).join();
  }

  private static boolean agrees(String cost) {
    String answer =
        Terminal.isInteractive()
            ? requireNonNull(System.console()).readLine("%s Go on? [y/N] ", cost)
            : null;
    return answer != null && answer.strip().matches("(?i)y(es)?");
  }
}
