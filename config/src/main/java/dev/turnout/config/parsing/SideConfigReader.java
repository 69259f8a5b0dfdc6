package dev.turnout.config.parsing;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.config.SideConfig;
import dev.turnout.connections.ConfigException;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.Side;
import java.nio.file.FileSystems;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.PatternSyntaxException;
import org.jspecify.annotations.Nullable;

/** Reads a route's source and sides, each of which may be a queue's name or a mapping. */
final class SideConfigReader {
  private static final int DEFAULT_MAX_DEPTH = 100_000;

  private final ConfigSection route;
  private final Map<Side, SideConfig> sides = new EnumMap<>(Side.class);
  private final Map<Side, QueueRef> dlqs = new EnumMap<>(Side.class);
  private final List<QueueRoles.Use> uses = new ArrayList<>();
  private final Map<String, Side> globs = new HashMap<>();

  SideConfigReader(ConfigSection route) {
    this.route = route;
  }

  Topology topology(String name, Format format, boolean ordered) {
    QueueRef source = queue(route, "source").orElseThrow(() -> noQueue("source"));
    QueueRef legacy = side(Side.LEGACY).orElseThrow(() -> noQueue("legacy"));
    QueueRef candidate = side(Side.CANDIDATE).orElse(null);
    if (candidate == null && route.has("candidate")) {
      throw noQueue("candidate");
    }
    QueueRef shadow = side(Side.SHADOW).orElse(null);
    return new Topology(
        name,
        format,
        source,
        legacy,
        candidate,
        shadow,
        Collections.unmodifiableMap(dlqs),
        ordered);
  }

  /** Adds the sides' endpoints. Call it once the broker's settings have been read. */
  void readEndpoints(Topology topology, BrokerType type, Url url, BrokerSettings broker) {
    sides.replaceAll(
        (side, config) -> {
          if (!route.isSection(side.label()) || !route.section(side.label()).has("url")) {
            return config;
          }
          ConfigSection section = route.section(side.label());
          if (!(type instanceof IntakeType intakeType)) {
            throw section.wrong("url", "needs a broker that the worker library reads; remove it");
          }
          SideIntakes intakes = new SideIntakes(intakeType, url, broker, route, section);
          return config.withEndpoint(EndpointConfigReader.read(section, side, topology, intakes));
        });
  }

  Map<Side, SideConfig> sides() {
    return Collections.unmodifiableMap(sides);
  }

  List<QueueRoles.Use> uses() {
    return uses;
  }

  int shadowMaxDepth() {
    if (!route.isSection("shadow")) {
      return DEFAULT_MAX_DEPTH;
    }
    return route
        .section("shadow")
        .integer("max_depth", 1, Integer.MAX_VALUE)
        .orElse(DEFAULT_MAX_DEPTH);
  }

  private ConfigException noQueue(String key) {
    String example = key.equals("source") ? "orders" : "orders." + key;
    return route.has(key)
        ? route.section(key).missing("queue", example)
        : route.missing(key, example);
  }

  private Optional<QueueRef> side(Side side) {
    Optional<QueueRef> queue = queue(route, side.label());
    if (route.isSection(side.label())) {
      ConfigSection section = route.section(side.label());
      sides.put(
          side, new SideConfig(outcomes(section, side), section.zone(), dlq(section, side), null));
    } else if (queue.isPresent()) {
      sides.put(side, SideConfig.NO_EVIDENCE);
    }
    return queue;
  }

  private Optional<QueueRef> queue(ConfigSection parent, String key) {
    Optional<QueueRef> queue;
    if (parent.isSection(key)) {
      ConfigSection section = parent.section(key);
      String group = section.text("group").orElse(null);
      String start = section.value("start", QueueRef::parseStart).orElse(null);
      queue = section.text("queue").map(name -> new QueueRef(name, group, start));
    } else {
      queue = parent.text(key).map(QueueRef::named);
    }
    queue.ifPresent(found -> uses.add(new QueueRoles.Use(found.name(), parent, key)));
    return queue;
  }

  private SideConfig.@Nullable FailureTable dlq(ConfigSection section, Side side) {
    if (section.isSection("dlq")) {
      ConfigSection dlq = section.section("dlq");
      if (dlq.has("database") || dlq.has("table")) {
        return new SideConfig.FailureTable(
            dlq.database("database")
                .orElseThrow(() -> dlq.missing("database", "mysql://app@db/shop")),
            dlq.required("table", "failed_jobs"),
            dlq.text("queue").orElse(null));
      }
      if (!dlq.has("queue")) {
        throw dlq.wrong("queue", "is missing; name a queue, or a database and a table");
      }
    }
    queue(section, "dlq").ifPresent(queue -> dlqs.put(side, queue));
    return null;
  }

  private List<String> outcomes(ConfigSection section, Side side) {
    List<String> outcomes = section.list("outcomes", SideConfigReader::glob).orElse(List.of());
    for (String glob : outcomes) {
      Side first = globs.putIfAbsent(glob.replaceFirst("^\\./", ""), side);
      if (first != null && first != side) {
        throw section.wrong(
            "outcomes",
            "names the same files as "
                + first.label()
                + ", so the sides could never differ; give each consumer its own log");
      }
    }
    return outcomes;
  }

  private static String glob(String text) {
    try {
      FileSystems.getDefault().getPathMatcher("glob:" + text);
      return text;
    } catch (PatternSyntaxException e) {
      throw new IllegalArgumentException("is not a file pattern; write it like logs/*.jsonl", e);
    }
  }
}
