package dev.turnout.brokers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.redis.intake.HorizonRecords;
import dev.turnout.brokers.redis.intake.RedisIntake;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.Source;
import dev.turnout.connections.Url;
import dev.turnout.messages.Format;
import dev.turnout.testkit.Ports;
import dev.turnout.testkit.TestJson;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The keys that Celery's priorities, Laravel on a cluster, and Horizon use. */
class FrameworkKeysTest {
  private static final QueueRef DLQ = QueueRef.named("failures");

  private final RedisServer redis = RedisServer.shared();
  private final String name = RedisTestRoute.freshName();

  private RedisSettings settings(Format format, String prefix, String source, String separator) {
    return settings(redis, format, prefix, source, source + ".legacy", separator);
  }

  private static RedisSettings settings(
      RedisServer server,
      Format format,
      String prefix,
      String source,
      String side,
      String separator) {
    QueueRef legacy = QueueRef.named(side);
    return new RedisSettings(
        new RedisEndpoint(Url.parse(server.url()), 0, null),
        new Topology("orders", format, QueueRef.named(source), legacy, null, null, Map.of(), false),
        RedisConvention.of(format),
        prefix,
        format == Format.CELERY,
        separator,
        HorizonRecords.usualPrefix(prefix),
        null,
        false,
        Duration.ofHours(1),
        Duration.ofMillis(10));
  }

  private static List<String> findings(RedisSettings settings) {
    try (Broker broker = settings.open()) {
      return broker.check().stream().map(Finding::text).toList();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {RedisSettings.DEFAULT_SEPARATOR, ":"})
  void routesEveryPriorityInOrderOfUrgency(String separator) {
    RedisSettings settings = settings(Format.CELERY, "", name, separator);
    for (int priority = 9; priority >= 0; priority--) {
      redis.call("LPUSH", name + (priority == 0 ? "" : separator + priority), priority);
    }
    assertThat(findings(settings)).isEmpty();

    QueueRef legacy = settings.topology().legacy();
    List<String> routed = new ArrayList<>();
    try (Broker broker = settings.open();
        Source source = broker.source(settings.topology().source())) {
      while (routed.size() < 10) {
        Batch batch = RedisTestRoute.next(source);
        RedisTestRoute.sendAll(batch, legacy);
        batch.settle().join();
        routed.addAll(RedisTestRoute.bodies(batch.messages()));
      }
      assertThat(broker.probe(legacy).ready()).isEqualTo(10);
    }

    assertThat(String.join("", routed)).isEqualTo("0123456789");
    for (int priority = 1; priority <= 9; priority++) {
      assertThat(redis.texts("LRANGE", legacy.name() + separator + priority, 0, -1))
          .containsExactly(Integer.toString(priority));
    }
    try (Intake worker =
        new RedisIntake(
            settings, new WorkerSpec(legacy, null, Format.CELERY, 1, 10, Waits.LIMIT))) {
      assertThat(Stream.generate(() -> worker.take(1, Waits.LIMIT).get(0).message()).limit(10))
          .extracting(task -> new String(task.body(), UTF_8))
          .isEqualTo(routed);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {":", "__"})
  void findsTasksBehindAnotherSeparator(String separator) {
    redis.call("LPUSH", name, "urgent");
    redis.call("LPUSH", name + separator + 4, "a", "b");
    redis.call("LPUSH", name + "-2", "another queue's");
    redis.call("SADD", "_kombu.binding." + name + "-2", "binding");

    assertThat(findings(settings(Format.CELERY, "", name, RedisSettings.DEFAULT_SEPARATOR)))
        .singleElement()
        .asString()
        .contains(name + separator + "4 holds 2 jobs", "set `sep: \"" + separator + "\"`");
  }

  @Test
  void aRunningRouteFindsJobsThatLaravelBeginsToPutInBraces() {
    String braced = "{" + name + "}";
    try (Broker broker = settings(Format.LARAVEL, "{shop}_", name, "").open()) {
      redis.call("RPUSH", "{shop}_queues:" + name + ".legacy", "routed before the upgrade");
      assertThat(broker.check()).isEmpty();

      redis.call("RPUSH", "{shop}_queues:" + braced, "job");

      assertThat(broker.check())
          .extracting(Finding::text)
          .singleElement()
          .asString()
          .contains("holds 1 jobs", "name the source \"" + braced + "\"");
    }
    RedisSettings renamed = settings(Format.LARAVEL, "{shop}_", braced, "");
    assertThat(findings(renamed)).isEmpty();
    try (Broker broker = renamed.open()) {
      assertThat(broker.probe(renamed.topology().source()).ready()).isOne();
    }
  }

  @Test
  void onAClusterLaravelsSidesAndHorizonsPrefixHaveBraces() {
    try (RedisServer node =
        new RedisServer(
            "--cluster-enabled", "yes", "--cluster-port", Integer.toString(Ports.free()))) {
      node.call("CLUSTER", "ADDSLOTSRANGE", 0, 16_383);
      Waits.forThat("the cluster is up")
          .until(() -> String.valueOf(node.call("CLUSTER", "INFO")).contains(":ok"));

      assertThat(findings(settings(node, Format.LARAVEL, "{shop}_", "{orders}", "old", "")))
          .singleElement()
          .asString()
          .contains("name it \"{old}\"");
      assertThat(findings(settings(node, Format.LARAVEL, "{shop}_", "{orders}", "{old}", "")))
          .isEmpty();

      RedisSettings route =
          settings(node, Format.LARAVEL, "shop_database_", "{orders}", "{orders}.a", "");
      node.call("RPUSH", route.key(route.topology().legacy()), "{\"id\":\"j\",\"pushedAt\":\"1\"}");
      node.call("HSET", "{shop_horizon:}j", "status", "pending");
      try (Intake worker = worker(route, QueueRef.named("{orders}.dlq"))) {
        worker.settle(List.of(new Settlement.Finish(worker.take(1, Waits.LIMIT).get(0))));
      }
      assertThat(node.texts("HMGET", "{shop_horizon:}j", "status")).containsExactly("completed");
    }
  }

  @Test
  void aTaskThatIsGivenBackUnrunKeepsItsAttemptAndARollbackTakesItWhenItIsDue() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.CELERY);
        Intake worker = route.worker(null, Waits.LIMIT)) {
      route.add(route.candidate, "task");
      Claim first = worker.take(1, Waits.LIMIT).get(0);
      worker.settle(List.of(new Settlement.Retry(first, Duration.ZERO, /* unrun= */ true)));
      Claim again = worker.take(1, Waits.LIMIT).get(0);
      worker.settle(
          List.of(new Settlement.Retry(again, Duration.ofMillis(200), /* unrun= */ true)));

      assertThat(again.attempt()).isOne();
      Waits.forThat("it is reclaimed").until(() -> route.reclaim().equals(List.of("task")));
    }
  }

  @ParameterizedTest
  @CsvSource({"shop_database_, shop_horizon:", "my-shop-database-, my_shop_horizon:", "other:,"})
  void derivesHorizonsPrefix(String prefix, String horizon) {
    assertThat(HorizonRecords.usualPrefix(prefix)).isEqualTo(horizon);
  }

  @Test
  void horizonShowsHowALiveWorkersJobsEnded() {
    RedisSettings settings = settings(Format.LARAVEL, name + "_database_", "orders", "");
    String horizon = requireNonNull(settings.horizonPrefix());
    redis.call(
        "HSET",
        horizon + "old",
        "retried_by",
        "[{\"id\":\"good\",\"status\":\"pending\",\"retried_at\":1799057317}]");
    push(settings, "good", ",\"retry_of\":\"old\"");
    String bad = push(settings, "bad", "");
    push(settings, "again", "");
    // Its record has expired while it waited.
    redis.call("DEL", horizon + "bad");

    try (Intake worker = worker(settings, DLQ)) {
      List<Claim> claims = worker.take(3, Waits.LIMIT);
      worker.settle(
          List.of(
              new Settlement.Finish(claims.get(0)),
              new Settlement.Bury(claims.get(1), new FailureMarks("declined", 1, Instant.now())),
              new Settlement.Retry(claims.get(2), Duration.ofHours(1))));
    }

    assertThat(redis.texts("ZRANGE", horizon + "pending_jobs", 0, -1)).containsExactly("again");
    assertThat(redis.texts("ZRANGEBYSCORE", horizon + "completed_jobs", "-inf", -1_700_000_000))
        .containsExactly("good");
    assertThat(redis.texts("ZRANGE", horizon + "failed_jobs", 0, -1)).containsExactly("bad");
    assertThat(redis.texts("HMGET", horizon + "good", "status")).containsExactly("completed");
    assertThat(
            redis.texts(
                "HMGET", horizon + "bad", "status", "exception", "connection", "queue", "payload"))
        .containsExactly("failed", "declined", "jobs", "orders.legacy", bad);
    assertThat(redis.number("TTL", horizon + "bad")).isGreaterThan(86_400);
    assertThat(TestJson.parse(redis.texts("HMGET", horizon + "old", "retried_by").get(0)))
        .isEqualTo(
            TestJson.parse(
                "[{\"id\":\"good\",\"status\":\"completed\",\"retried_at\":1799057317}]"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aShadowOrBrokenRecordsLeaveHorizonAloneAndFinishTheJob(boolean shadow) {
    RedisSettings settings = settings(Format.LARAVEL, name + "_database_", "orders", "");
    push(settings, "job", "");
    if (!shadow) {
      redis.call("SET", settings.horizonPrefix() + "pending_jobs", "of another type");
    }

    try (Intake worker = worker(settings, shadow ? null : DLQ);
        Broker broker = settings.open()) {
      worker.settle(List.of(new Settlement.Finish(worker.take(1, Waits.LIMIT).get(0))));

      assertThat(broker.probe(settings.topology().legacy()).isEmpty()).isTrue();
    }
    assertThat(redis.texts("HMGET", settings.horizonPrefix() + "job", "status"))
        .containsExactly("pending");
  }

  private static Intake worker(RedisSettings settings, QueueRef dlq) {
    return new RedisIntake(
        settings,
        new WorkerSpec(settings.topology().legacy(), dlq, Format.LARAVEL, 3, 3, Waits.LIMIT));
  }

  /** Leaves what Horizon's producer and the router do, and returns the payload. */
  private String push(RedisSettings settings, String id, String more) {
    String payload =
        "{\"uuid\":\"%s\",\"id\":\"%<s\",\"displayName\":\"Ship\",\"pushedAt\":\"1799057317.25\"%s}"
            .formatted(id, more);
    String horizon = settings.horizonPrefix();
    redis.call("RPUSH", settings.key(settings.topology().legacy()), payload);
    redis.call("ZADD", horizon + "recent_jobs", -1, id);
    redis.call("ZADD", horizon + "pending_jobs", -1, id);
    redis.call(
        "HSET",
        horizon + id,
        "id",
        id,
        "connection",
        "jobs",
        "queue",
        "orders",
        "status",
        "pending");
    return payload;
  }
}
