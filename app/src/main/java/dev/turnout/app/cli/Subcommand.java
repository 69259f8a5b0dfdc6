package dev.turnout.app.cli;

import static java.util.Objects.requireNonNull;

import dev.turnout.common.Stopwatch;
import dev.turnout.comparator.tally.ComparisonProgress;
import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has: the configuration file, standard output and standard error. */
public abstract class Subcommand implements Callable<Integer> {
  private static final Duration PROGRESS_EVERY = Duration.ofSeconds(2);

  @Spec private @Nullable CommandSpec spec;

  protected final Path file() {
    return ((TurnoutCommand) requireNonNull(spec).root().userObject()).file;
  }

  protected final Config config() {
    return ConfigFile.load(file());
  }

  protected final PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  protected final PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  protected final void warn(@Nullable String sentence) {
    Terminal.warn(err(), sentence);
  }

  /** Prints the progress of slow work to standard error. Quick work is silent. */
  protected final ComparisonProgress progress() {
    Stopwatch sinceLast = Stopwatch.started();
    return (what, part) -> {
      if (sinceLast.lap(PROGRESS_EVERY)) {
        err().println(Terminal.text(what) + (part > 0 ? ", " + (int) (100 * part) + "%" : ""));
      }
    };
  }

  protected static RouteConfig route(Config config, String name) {
    RouteConfig route = config.routes().get(name);
    if (route == null) {
      throw new ConfigException(
          "There is no route \"%s\" in %s; it has %s."
              .formatted(name, config.file(), String.join(", ", config.routes().keySet())));
    }
    return route;
  }

  /** The named route, or all of them. */
  protected static List<RouteConfig> routes(Config config, @Nullable String name) {
    return name == null ? List.copyOf(config.routes().values()) : List.of(route(config, name));
  }
}
