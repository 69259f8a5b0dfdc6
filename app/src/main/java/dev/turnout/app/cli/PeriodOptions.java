package dev.turnout.app.cli;

import dev.turnout.comparator.Period;
import dev.turnout.config.Config;
import dev.turnout.connections.ConfigException;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** {@code --since} and {@code --until}. */
public final class PeriodOptions {
  @Option(
      names = "--since",
      paramLabel = "WHEN",
      description = "The period's start: 24h (the default), 2027-01-31 or 2027-01-31T14:05:00Z.")
  private String since = "24h";

  @Option(names = "--until", paramLabel = "WHEN", description = "The period's end (default: now).")
  private @Nullable String until;

  public Period period(Config config, Instant now) {
    ZoneId zone = config.reports().zone();
    Instant from = TimeArgument.of("--since", since, zone, now);
    Instant to = until == null ? null : TimeArgument.of("--until", until, zone, now);
    if (to != null && !to.isAfter(from)) {
      throw new ConfigException("--until " + until + " is not after --since " + since + ".");
    }
    return new Period(from, to);
  }
}
