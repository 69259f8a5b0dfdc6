package dev.turnout.brokers.redis.inspection;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.Finding.Kind;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.redis.intake.LeasedJobs;
import dev.turnout.brokers.redis.routing.RedisStructure;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Checks a route's keys and the server that holds them, once. It changes nothing. */
public final class RedisRouteCheck {

  private static final LuaScript PERMISSIONS = LuaScript.of("permissions");

  private final RedisSettings settings;
  private final Topology topology;
  private final RedisStructure structure;
  private final RedisConnection connection;
  private final UnreadKeySearch unreadKeys;
  private final List<Finding> findings = new ArrayList<>();
  private boolean anyKeyExists;

  public RedisRouteCheck(RedisStructure structure, UnreadKeySearch unreadKeys) {
    this.unreadKeys = unreadKeys;
    settings = structure.settings();
    topology = settings.topology();
    this.structure = structure;
    connection = structure.connection();
  }

  public List<Finding> run() {
    Map<String, String> info = info();
    if (info.getOrDefault("redis_version", "").matches("([0-5]\\.|6\\.[01]\\.).*")) {
      add(Kind.UNUSABLE, topology.source(), "%s is older than 6.2.", settings.endpoint());
      return findings;
    }
    boolean cluster = "1".equals(info.get("cluster_enabled"));
    for (QueueRef queue : topology.all()) {
      if ((!cluster || sharesSlot(queue)) && isAllowed(queue) && hasRightTypes(queue)) {
        new StrandedJobsCheck(settings, connection).check(queue).ifPresent(findings::add);
        checkExpiry(queue);
        structure.check(queue).ifPresent(findings::add);
      }
    }
    if (cluster && findings.stream().noneMatch(Finding::isError)) {
      // The node that holds the source is the one whose settings matter.
      connection.call(Command.TYPE, settings.key(topology.source()));
      info = info();
    }
    checkServer(info);
    if (settings.convention() == RedisConvention.LARAVEL && cluster) {
      checkBraces();
    }
    findings.addAll(unreadKeys.search(/* otherPrefixes= */ !anyKeyExists));
    return findings;
  }

  /** With a tag in the prefix the slots agree, but Laravel 13.5 and later still add their own. */
  private void checkBraces() {
    if (!UnreadKeySearch.hasHashTag(topology.source().name())) {
      return;
    }
    for (QueueRef side : topology.all()) {
      if (isLive(side)
          && !UnreadKeySearch.hasHashTag(side.name())
          && UnreadKeySearch.hasHashTag(settings.prefix())) {
        add(
            Kind.WARNING,
            side,
            "On a cluster, Laravel 13.5 and later would read %s under another key; name it \"{%s}\", here and for its workers.",
            side.name(),
            side.name());
      }
    }
  }

  private boolean isLive(QueueRef queue) {
    return queue.equals(topology.legacy()) || queue.equals(topology.candidate());
  }

  /** The fields of INFO; empty if the user may not run it. */
  private Map<String, String> info() {
    Response info = connection.callIfAllowed(Request.cmd(Command.INFO));
    return Stream.ofNullable(info)
        .flatMap(text -> text.toString().lines())
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1], (first, again) -> first));
  }

  /** One script writes to the source and a live side, so those two must share a hash slot. */
  private boolean sharesSlot(QueueRef queue) {
    boolean live = isLive(queue);
    long slot = slot(settings.key(live ? topology.source() : queue));
    if (LeasedJobs.after(structure.keys(queue).keySet(), settings.key(queue)).stream()
        .allMatch(key -> slot(key) == slot)) {
      return true;
    }
    add(
        Kind.UNUSABLE,
        queue,
        "On a cluster, the keys of %s must share %s hash slot; put one tag in the route's queue"
            + " names, as in {orders} and {orders}.legacy.",
        queue.name(),
        live ? "the source's" : "one");
    return false;
  }

  private long slot(String key) {
    return connection.call(Command.CLUSTER, "KEYSLOT", key).toLong();
  }

  /** Redis does not undo a script that is denied a command half way, which could repeat jobs. */
  private boolean isAllowed(QueueRef queue) {
    Map<String, String> keys = new LinkedHashMap<>(structure.keys(queue));
    keys.putAll(LeasedJobs.keys(settings.key(queue)));
    Request request = PERMISSIONS.on(List.copyOf(keys.keySet()));
    keys.values().forEach(request::arg);
    Response denied = connection.callIfAllowed(request);
    if (denied != null && denied.size() == 0) {
      return true;
    }
    add(
        Kind.UNUSABLE,
        queue,
        "The Redis user may not run %s on the keys of %s; grant it ~%s* +@read +@write +@scripting +time.",
        denied == null
            ? "scripts"
            : denied.stream().map(Response::toString).collect(Collectors.joining(", ")),
        queue.name(),
        settings.key(queue));
    return false;
  }

  private void checkExpiry(QueueRef queue) {
    for (String key : structure.keys(queue).keySet()) {
      Response seconds = connection.callIfAllowed(Request.cmd(Command.TTL, key));
      if (seconds != null && seconds.toLong() >= 0) {
        add(
            Kind.WARNING,
            queue,
            "The key %s expires in %s s, with all its jobs; PERSIST it, and stop whatever sets that.",
            key,
            seconds);
      }
    }
  }

  private boolean hasRightTypes(QueueRef queue) {
    for (Map.Entry<String, String> key : structure.keys(queue).entrySet()) {
      String type = connection.call(Command.TYPE, key.getKey()).toString();
      if (!type.equals("none")) {
        anyKeyExists = true;
        if (!type.equals(key.getValue())) {
          add(
              Kind.UNUSABLE,
              queue,
              "The key %s holds a %s, not a %s; check the queue's name and `structure`.",
              key.getKey(),
              type,
              key.getValue());
          return false;
        }
      }
    }
    return true;
  }

  private void checkServer(Map<String, String> info) {
    QueueRef source = topology.source();
    RedisEndpoint server = settings.endpoint();
    if (info.isEmpty()) {
      add(Kind.WARNING, source, "%s denies INFO, so its eviction policy is unknown.", server);
      return;
    }
    if ("slave".equals(info.get("role")) && !"1".equals(info.get("cluster_enabled"))) {
      add(Kind.UNUSABLE, source, "%s is a replica; name its primary.", server);
      // The next connection goes to the next server of the URL.
      connection.close();
    }
    String policy = info.getOrDefault("maxmemory_policy", "");
    if (policy.startsWith("allkeys") && !"0".equals(info.get("maxmemory"))) {
      String fix = "; set its maxmemory-policy to noeviction.";
      add(Kind.WARNING, source, "%s may evict whole queues (%s)" + fix, server, policy);
      if (topology.shadow() != null) {
        add(Kind.UNUSABLE, topology.shadow(), "Copies could make %s evict live jobs" + fix, server);
      }
    }
    if ("0".equals(info.get("aof_enabled"))) {
      add(Kind.WARNING, source, "%s loses recent jobs if it crashes; set appendonly yes.", server);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void add(Kind kind, QueueRef queue, String sentence, Object... values) {
    findings.add(new Finding(kind, queue, sentence.formatted(values)));
  }
}
