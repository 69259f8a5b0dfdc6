package dev.turnout.brokers.redis;

import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.redis.client.RedisEndpoint;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.connections.Url;
import dev.turnout.messages.PlainMessage;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code check} says of permissions, and of jobs that would be stranded or dropped. */
class CheckTest {
  private final RedisServer redis = RedisServer.shared();
  private final long now = Instant.now().getEpochSecond();

  private RedisTestRoute as(RedisConvention convention, String source, String rules) {
    String user = RedisTestRoute.freshName();
    redis.call(
        "ACL",
        (Object[])
            ("SETUSER "
                    + user
                    + " on >secret +@read +@write +@scripting +@connection +time +info "
                    + rules)
                .split(" "));
    Url url = Url.parse("redis://" + user + ":secret@127.0.0.1:" + redis.port());
    return new RedisTestRoute(
        redis, new RedisEndpoint(url, 0, null), convention, QueueRef.named(source));
  }

  @ParameterizedTest
  @EnumSource(RedisConvention.class)
  void theDocumentedPermissionsAreEnough(RedisConvention convention) {
    String source = RedisTestRoute.freshName();
    try (RedisTestRoute route = as(convention, source, "~*" + source + "* ~*dead*")) {
      route.add(route.source, "a");
      route.add(route.candidate, "b");
      assertThat(route.broker.check()).isEmpty();
      assertThat(route.route()).containsExactly("a");
      assertThat(route.reclaim()).containsExactly("b");
    }
  }

  @Test
  void namesADeniedCommandBeforeAScriptFailsHalfWay() {
    try (RedisTestRoute route = as(RedisConvention.LIST, RedisTestRoute.freshName(), "~* -ltrim")) {
      assertThat(route.broker.check())
          .isNotEmpty()
          .allMatch(found -> found.isError() && found.text().contains("may not run LTRIM"));
    }
  }

  @Test
  void blamesOnlyTheQueueWhoseKeysAreDenied() {
    String source = RedisTestRoute.freshName();
    try (RedisTestRoute route =
        as(
            RedisConvention.LIST,
            source,
            "~%s ~%<s:* ~%<s.legacy* ~%<s.candidate* ~dead*".formatted(source))) {
      assertThat(route.broker.check())
          .singleElement()
          .satisfies(
              found -> {
                assertThat(found.queue()).isEqualTo(route.shadow);
                assertThat(found.text()).contains("~" + route.shadow.name() + "*");
              });
    }
  }

  @Test
  void findsDelayedJobsThatABareStructureWouldStrand() {
    for (RedisConvention bare : List.of(RedisConvention.LIST, RedisConvention.STREAM)) {
      try (RedisTestRoute route = new RedisTestRoute(bare)) {
        redis.call(
            "ZADD",
            route.key(route.source) + (bare.isStream() ? "__queue" : ":delayed"),
            now,
            "job");
        assertThat(route.broker.check())
            .extracting(Finding::text)
            .singleElement()
            .asString()
            .contains(bare.isStream() ? "structure: symfony" : "structure: laravel");
      }
    }
  }

  @Test
  void findsOverdueJobsOnASideThatNoWorkerReads() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LARAVEL)) {
      redis.call(
          "ZADD", route.key(route.legacy) + ":delayed", now - 900, "stranded", now - 1, "just due");
      assertThat(route.broker.check())
          .extracting(Finding::text)
          .singleElement()
          .asString()
          .startsWith("1 delayed jobs of " + route.legacy.name());
    }
  }

  @Test
  void findsAQueueThatWillExpire() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LIST)) {
      route.add(route.legacy, "a");
      redis.call("EXPIRE", route.key(route.legacy), 600);
      assertThat(route.broker.check())
          .extracting(Finding::text)
          .singleElement()
          .asString()
          .contains("PERSIST");
    }
  }

  @Test
  void findsThePrefixOfAQueueThatHasOnlyDelayedJobs() {
    try (RedisServer own = new RedisServer();
        RedisTestRoute route =
            new RedisTestRoute(own, RedisConvention.LARAVEL, QueueRef.named("orders"))) {
      own.call("ZADD", "other_queues:orders:delayed", now, "job");
      assertThat(route.broker.check())
          .extracting(Finding::text)
          .singleElement()
          .asString()
          .contains("prefix: \"other_\"");
    }
  }

  @Test
  void routesScheduledJobsThatNoSidekiqIsLeftToEnqueue() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SIDEKIQ)) {
      String job = "{\"queue\":\"" + route.source.name() + "\",\"jid\":%d}";
      redis.call(
          "ZADD",
          "schedule",
          now - 900,
          job.formatted(1),
          now - 1,
          job.formatted(2),
          now - 999,
          "{\"queue\":\"other\"}");
      assertThat(route.route()).containsExactly(job.formatted(1));
      assertThat(redis.texts("ZRANGE", "schedule", 0, -1))
          .containsExactly("{\"queue\":\"other\"}", job.formatted(2));
    } finally {
      redis.call("DEL", "schedule");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"~*", "~* -set"})
  void mirrorsAgainAndAgainWhetherOrNotTheUserMayMarkTheShadowsQueue(String rules) {
    try (RedisTestRoute route = as(RedisConvention.LIST, RedisTestRoute.freshName(), rules);
        Sink sink = route.broker.sink(route.shadow)) {
      sink.send(List.of(PlainMessage.of("a"))).join();
      sink.send(List.of(PlainMessage.of("b"))).join();

      assertThat(route.broker.probe(route.shadow).ready()).isEqualTo(2);
    }
  }
}
