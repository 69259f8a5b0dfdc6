package dev.turnout.config.parsing;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Options;
import dev.turnout.connections.Url;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes intakes from a route's own broker keys, for a side that has a {@code url}. Two are equal if
 * the broker's settings are, so that a reload which changes neither restarts no delivery.
 */
final class SideIntakes implements Function<WorkerSpec, Intake> {
  private static final Set<String> SIDE_KEYS = Set.of("queue", "group", "dlq", "lease");

  private final IntakeType type;
  private final Url url;
  private final BrokerSettings broker;
  private final ConfigSection route;
  private final ConfigSection side;

  SideIntakes(
      IntakeType type, Url url, BrokerSettings broker, ConfigSection route, ConfigSection side) {
    this.type = type;
    this.url = url;
    this.broker = broker;
    this.route = route;
    this.side = side;
  }

  /** Locks the route's section, which all its sides share and which notes what is read. */
  @Override
  public Intake apply(WorkerSpec spec) {
    synchronized (route) {
      return type.intake(url, spec, new WorkerOptions());
    }
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SideIntakes intakes && broker.equals(intakes.broker);
  }

  @Override
  public int hashCode() {
    return broker.hashCode();
  }

  /** The route's keys as a worker's settings, with errors about its queues placed at the side. */
  private final class WorkerOptions implements Options {
    /** A worker may ask for both {@code table} and {@code table.zone}. YAML has only one form. */
    @Override
    public Optional<String> text(String name) {
      return route.isSection(name) ? Optional.empty() : route.text(name);
    }

    @Override
    public <T> Optional<T> value(String name, Function<String, T> parser) {
      return route.value(name, parser);
    }

    @Override
    public boolean isSection(String name) {
      return route.isSection(name);
    }

    @Override
    public Options section(String name) {
      return route.section(name);
    }

    @Override
    public List<String> names() {
      return route.names();
    }

    @Override
    public Path folder() {
      return route.folder();
    }

    @Override
    public ConfigException wrong(String name, String problemAndFix) {
      return (SIDE_KEYS.contains(name) ? side : route).wrong(name, problemAndFix);
    }
  }
}
