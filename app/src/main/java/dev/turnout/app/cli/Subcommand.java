package dev.turnout.app.cli;

import static java.util.Objects.requireNonNull;

import dev.turnout.config.Config;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.parsing.ConfigFile;
import dev.turnout.connections.ConfigException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** What every command has: the configuration file and standard output. */
public abstract class Subcommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  public final Path file() {
    return ((TurnoutCommand) requireNonNull(spec).root().userObject()).config.file;
  }

  public final Config config() {
    return ConfigFile.load(file());
  }

  public final PrintWriter out() {
    return requireNonNull(spec).commandLine().getOut();
  }

  public final PrintWriter err() {
    return requireNonNull(spec).commandLine().getErr();
  }

  public final void warn(@Nullable String sentence) {
    Terminal.warn(err(), sentence);
  }

  public static RouteConfig route(Config config, String name) {
    RouteConfig route = config.routes().get(name);
    if (route == null) {
      throw new ConfigException(
          "There is no route \""
              + name
              + "\" in "
              + config.file()
              + "; it has "
              + String.join(", ", config.routes().keySet())
              + ".");
    }
    return route;
  }

  /** The named route, or all of them. */
  public static List<RouteConfig> routes(Config config, @Nullable String name) {
    return name == null ? List.copyOf(config.routes().values()) : List.of(route(config, name));
  }
}
