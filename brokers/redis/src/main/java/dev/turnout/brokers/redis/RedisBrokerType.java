package dev.turnout.brokers.redis;

import dev.turnout.brokers.BrokerSettings;
import dev.turnout.brokers.BrokerType;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.IntakeType;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.redis.deadletters.SidekiqDeadSet;
import dev.turnout.brokers.redis.intake.HorizonRecords;
import dev.turnout.brokers.redis.intake.RedisIntake;
import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.connections.Options;
import dev.turnout.connections.Tls;
import dev.turnout.connections.Url;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reads the settings of routes and workers on Redis lists, streams and sorted sets. */
public final class RedisBrokerType implements BrokerType, IntakeType {
  private enum End {
    LEFT,
    RIGHT
  }

  @Override
  public List<String> schemes() {
    return List.of("redis", "rediss");
  }

  @Override
  public BrokerSettings read(Url url, Topology topology, Options route) {
    return settings(url, topology, route, false);
  }

  @Override
  public Intake intake(Url url, WorkerSpec spec, Options options) {
    RedisSettings settings = settings(url, spec.topology(), options, true);
    if (spec.dlq() != null && SidekiqDeadSet.isNamedBy(settings, spec.dlq())) {
      throw options.wrong("dlq", "is Sidekiq's own set, which only Sidekiq writes; name a queue");
    }
    return new RedisIntake(settings, spec);
  }

  private static RedisSettings settings(Url url, Topology topology, Options route, boolean worker) {
    RedisConvention convention =
        route
            .choice("structure", RedisConvention.class)
            .orElse(RedisConvention.of(topology.format()));
    boolean stream = convention.isStream();
    onlyWhere(convention == RedisConvention.LIST, route, "`structure: list`", "push");
    onlyWhere(stream, route, "streams", "field", "delete_after_ack", "retry_after");
    onlyWhere(convention == RedisConvention.CELERY, route, "`structure: celery`", "sep");
    onlyWhere(
        convention == RedisConvention.LARAVEL, route, "`structure: laravel`", "horizon_prefix");
    String prefix = route.text("prefix").orElse("");
    boolean pushLeft =
        route
            .choice("push", End.class)
            .map(End.LEFT::equals)
            .orElse(convention == RedisConvention.CELERY || convention == RedisConvention.SIDEKIQ);
    RedisSettings settings =
        new RedisSettings(
            endpoint(url, route),
            topology,
            convention,
            prefix,
            pushLeft,
            route.text("sep").orElse(RedisSettings.DEFAULT_SEPARATOR),
            convention == RedisConvention.LARAVEL
                ? route.text("horizon_prefix").orElse(HorizonRecords.usualPrefix(prefix))
                : null,
            route.text("field").orElse(null),
            route.flag("delete_after_ack").orElse(worker || convention == RedisConvention.SYMFONY),
            PollingSource.retryAfter(route),
            PollingSource.poll(route, Duration.ofMillis(20)));
    checkQueues(settings, route);
    return settings;
  }

  private static void onlyWhere(boolean applies, Options route, String where, String... keys) {
    for (String key : keys) {
      if (!applies && route.text(key).isPresent()) {
        throw route.wrong(key, "applies only to " + where + "; remove it, or set `structure`");
      }
    }
  }

  private static RedisEndpoint endpoint(Url url, Options route) {
    if (!url.path().matches("\\d{0,5}")) {
      throw route.wrong("broker", "may end only in a database's number; write redis://host:6379/0");
    }
    Map<String, String> options = url.query();
    if (!options.isEmpty()
        && (!RedisEndpoint.OPTIONS.containsAll(options.keySet())
            || !options.containsKey(RedisEndpoint.MASTER)
            || options.containsValue("")
            || (options.containsKey(RedisEndpoint.USER)
                && !options.containsKey(RedisEndpoint.PASSWORD)))) {
      throw route.wrong(
          "broker",
          "takes only Sentinel's options; write"
              + " ?sentinel_master=NAME[&sentinel_password=PASSWORD[&sentinel_user=USER]]");
    }
    if (url.user() != null && url.password() == null) {
      throw route.wrong("broker", "has a user and no password; write redis://:PASSWORD@host");
    }
    int database = url.path().isEmpty() ? 0 : Integer.parseInt(url.path());
    return new RedisEndpoint(url, database, Tls.read(route, url, "rediss"));
  }

  private static void checkQueues(RedisSettings settings, Options route) {
    Map<String, String> owners = new HashMap<>();
    for (QueueRef queue : settings.topology().all()) {
      if (!settings.convention().isStream() && (queue.group() != null || queue.start() != null)) {
        throw route.wrong(
            "structure",
            "is not a stream, so %s takes no `group` or `start`; set `structure: stream` for one"
                .formatted(queue.name()));
      }
      String other = owners.put(settings.key(queue), queue.name());
      if (other != null && !other.equals(queue.name())) {
        throw route.wrong(
            "broker", "keeps %s and %s under one key; rename one".formatted(other, queue.name()));
      }
    }
  }
}
