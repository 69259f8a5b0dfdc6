package dev.turnout.config.parsing;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.Topology;
import dev.turnout.capture.CaptureConfig;
import dev.turnout.config.AbortLimits;
import dev.turnout.config.AlertsConfig;
import dev.turnout.config.EffectsConfig;
import dev.turnout.config.HashConfig;
import dev.turnout.config.Percent;
import dev.turnout.config.PlanConfig;
import dev.turnout.config.RouteConfig;
import dev.turnout.config.RowsConfig;
import dev.turnout.config.Split;
import dev.turnout.connections.Database;
import dev.turnout.connections.Keyring;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.messages.JobLayout;
import dev.turnout.messages.Locator;
import dev.turnout.schemas.SchemaRegistry;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads one route of the file into a {@link RouteConfig}. */
final class RouteConfigReader {
  private RouteConfigReader() {}

  static RouteConfig read(
      String name, ConfigSection route, List<BrokerType> brokers, QueueRoles roles) {

    Url url =
        route
            .value("broker", Url::parse)
            .orElseThrow(() -> route.missing("broker", "amqp://user:${PASSWORD}@host:5672"));
    BrokerType type = brokerType(route, url, brokers);
    Format format = route.choice("format", Format.class).orElse(Format.JSON);
    SideConfigReader sides = new SideConfigReader(route);
    Optional<Boolean> ordered = route.flag("ordered");
    Topology topology = sides.topology(name, format, ordered.orElse(false));
    JobLayout layout = layout(route, format).ofTopic(topology.source().name());
    Split split = split(name, route);
    if (split.share().buckets() > 0 && topology.candidate() == null) {
      throw route.wrong(
          "share", "is above 0, but the route has no candidate; add 'candidate: QUEUE' or use 0");
    }
    int shadowMaxDepth = sides.shadowMaxDepth();
    Map<String, String> jobTypes = route.map("job_types", text -> text);
    HashConfig hash =
        route.has("hash") ? HashConfigReader.read(route.section("hash"), layout) : null;
    List<RowsConfig> rows = RowsConfigReader.read(route.section("rows"), hash);
    AbortLimits abort = AbortLimitsReader.read(route.section("abort"), rows);
    checkSpelling(route.section("abort"), "jobs", abort.jobs().keySet());
    PlanConfig plan = route.has("plan") ? plan(route.section("plan")) : null;
    AlertsConfig alerts = alerts(route.section("alerts"));
    EffectsConfig effects = RowsConfigReader.effects(route.section("effects"), hash);
    CaptureConfig capture = route.has("capture") ? capture(route.section("capture")) : null;
    BrokerSettings broker = type.read(url, topology, route);
    sides.readEndpoints(topology, type, url, broker);
    sides.uses().forEach(use -> roles.claim(broker.namespace(), use));
    RouteConfig config =
        new RouteConfig(
            name,
            url,
            broker,
            topology,
            sides.sides(),
            layout,
            split,
            ordered.orElse(broker.capabilities().keepsKeyOrder()),
            shadowMaxDepth,
            jobTypes,
            abort,
            plan,
            alerts,
            rows,
            effects,
            capture);
    if (hash != null) {
      HashConfigReader.check(route.section("hash"), hash, config);
    }
    return config;
  }

  private static BrokerType brokerType(ConfigSection route, Url url, List<BrokerType> brokers) {
    for (BrokerType type : brokers) {
      if (type.schemes().contains(url.scheme())) {
        return type;
      }
    }
    throw route.wrong(
        "broker",
        "is of an unknown kind; start it with one of "
            + brokers.stream()
                .flatMap(type -> type.schemes().stream())
                .sorted()
                .collect(Collectors.joining(", ")));
  }

  private static JobLayout layout(ConfigSection route, Format format) {
    Map<String, List<Locator>> byType = new LinkedHashMap<>();
    List<Locator> key = List.of();
    if (route.isSection("key")) {
      ConfigSection types = route.section("key");
      for (String type : types.names()) {
        if (type.equals("header") || type.equals("property")) {
          throw types.wrong(type, "would name a job type; write " + type + ":NAME, with no space");
        }
        if (type.equals("default")) {
          key = paths(types, type);
        } else {
          byType.put(type, paths(types, type));
        }
      }
      if (types.names().isEmpty()) {
        throw route.wrong("key", "names no path; write it like 'key: order_id'");
      }
    } else {
      key = paths(route, "key");
    }
    return new JobLayout(
        format,
        key,
        Collections.unmodifiableMap(byType),
        route.value("id", RouteConfigReader::locator).orElse(null),
        route.value("type", RouteConfigReader::locator).orElse(null),
        SchemaRegistry.read(route, format));
  }

  private static List<Locator> paths(ConfigSection section, String name) {
    return section
        .list(name, RouteConfigReader::locator)
        .filter(paths -> !paths.isEmpty())
        .orElseThrow(() -> section.missing(name, "order_id"));
  }

  private static Locator locator(String text) {
    if (text.contains(",")) {
      throw new IllegalArgumentException("has a comma; write several paths like [a, b]");
    }
    return Locator.parse(text);
  }

  /** Rejects a job type pasted with PHP or JSON syntax: its pin or limit would match no job. */
  private static void checkSpelling(ConfigSection route, String key, Collection<String> jobTypes) {
    for (String type : jobTypes) {
      String plain = type.replaceAll("\\\\+", "\\\\").replaceAll("^\\\\|::class$", "");
      if (!plain.equals(type)) {
        throw route.wrong(key, "names " + type + ", which no job is called; write " + plain);
      }
    }
  }

  private static Split split(String name, ConfigSection route) {
    for (String key : List.of("jobs", "pin", "unpin")) {
      route.set(key).ifPresent(types -> checkSpelling(route, key, types));
    }
    for (String key : List.of("job_shares", "job_types", "key")) {
      if (route.isSection(key)) {
        checkSpelling(route, key, route.section(key).names());
      }
    }
    Set<String> pin = route.set("pin").orElse(Set.of());
    Set<String> unpin = route.set("unpin").orElse(Set.of());
    if (!Collections.disjoint(pin, unpin)) {
      throw route.wrong("unpin", "names a job type that is also in pin; keep it in one of them");
    }
    return new Split(
        route.value("share", Percent::parse).orElse(Percent.NONE),
        route.value("mirror", Percent::parse).orElse(Percent.NONE),
        route.text("salt").orElse(name),
        route.set("jobs").orElse(null),
        route.map("job_shares", Percent::parse),
        pin,
        unpin);
  }

  private static PlanConfig plan(ConfigSection plan) {
    List<Percent> steps =
        plan.list("steps", RouteConfigReader::step)
            .filter(list -> !list.isEmpty())
            .orElseThrow(() -> plan.missing("steps", "[shadow, 1, 10, 50, 100]"));
    if (!steps.equals(steps.stream().distinct().sorted().toList())) {
      throw plan.wrong("steps", "must rise; write it like [shadow, 1, 10, 50, 100]");
    }
    return new PlanConfig(
        steps,
        plan.duration("hold").orElse(Duration.ofHours(24)),
        plan.flag("paused").orElse(false));
  }

  private static Percent step(String text) {
    if (text.equalsIgnoreCase(PlanConfig.nameOf(Percent.NONE))) {
      return Percent.NONE;
    }
    Percent share = Percent.parse(text);
    if (share.equals(Percent.NONE)) {
      throw new IllegalArgumentException("would gather no evidence; write shadow instead of 0");
    }
    return share;
  }

  private static CaptureConfig capture(ConfigSection capture) {
    Database database =
        capture
            .database("database")
            .orElseThrow(() -> capture.missing("database", "postgresql://turnout@db/shop"));
    Database sandbox =
        capture
            .database("sandbox")
            .orElseThrow(
                () ->
                    capture.wrong(
                        "sandbox",
                        "is missing; name a writable replica for the shadow, or repeat the database to let it take row locks in production"));
    if (sandbox.dialect() != database.dialect()
        || (database.dialect() == Database.Dialect.SQLITE && !sandbox.equals(database))) {
      throw capture.wrong(
          "sandbox", "cannot follow that database; name a replica of it, or the database itself");
    }
    Set<String> tables = capture.set("tables").orElse(null);
    if (tables != null && tables.isEmpty()) {
      throw capture.wrong("tables", "is empty; name some, or remove it to capture all");
    }
    Keyring keys = Keyring.read(capture, "key").orElse(null);
    return new CaptureConfig(
        database.withKeys(keys),
        sandbox.withKeys(keys),
        tables,
        capture.set("ignore").orElse(Set.of()));
  }

  private static AlertsConfig alerts(ConfigSection alerts) {
    return new AlertsConfig(
        alerts.value("webhook", ConfigValues::webhook).orElse(null),
        alerts.integer("dlq_depth", 0, Integer.MAX_VALUE).orElse(null),
        alerts.integer("dlq_arrivals", 0, Integer.MAX_VALUE).orElse(null),
        alerts.duration("source_age").orElse(Duration.ofMinutes(5)));
  }
}
