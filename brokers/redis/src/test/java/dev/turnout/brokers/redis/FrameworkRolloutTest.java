package dev.turnout.brokers.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.intake.Claim;
import dev.turnout.brokers.intake.Intake;
import dev.turnout.brokers.intake.Settlement;
import dev.turnout.brokers.redis.client.ListElement;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Format;
import dev.turnout.messages.MessageEdit;
import dev.turnout.messages.formats.AttemptReset;
import dev.turnout.testkit.Waits;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Reclaim and dead letters in the keys that the frameworks' own workers keep. */
class FrameworkRolloutTest {
  private final RedisServer redis = RedisServer.shared();
  private final long now = Instant.now().getEpochSecond();

  @Test
  void takesLaravelsDelayedJobsAndExpiredReservationsOnly() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LARAVEL)) {
      String candidate = route.key(route.candidate);
      String legacy = route.key(route.legacy);
      route.add(route.candidate, "ready");
      redis.call("ZADD", candidate + ":delayed", now - 5, "due", now + 600, "later");
      redis.call("ZADD", candidate + ":reserved", now - 5, "expired", now + 600, "running");

      assertThat(route.reclaim()).containsExactly("ready", "due", "expired", "later");

      assertThat(redis.texts("LRANGE", legacy, 0, -1)).containsExactly("ready", "due", "expired");
      assertThat(redis.number("LLEN", legacy + ":notify")).isEqualTo(3);
      assertThat(redis.texts("ZRANGE", legacy + ":delayed", 0, -1, "WITHSCORES"))
          .containsExactly("later", Long.toString(now + 600));
      assertThat(redis.texts("KEYS", candidate + "*")).containsExactly(candidate + ":reserved");
    }
  }

  @Test
  void laravelsJobsGetTheirTriesBackWhereverTheyWait() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LARAVEL);
        Intake worker = route.worker(null, Waits.LIMIT)) {
      String candidate = route.key(route.candidate);
      String legacy = route.key(route.legacy);
      route.add(route.candidate, job("lent", 1), job("new", 0), job("ready", 2));
      worker.settle(
          List.of(new Settlement.Retry(worker.take(1, Waits.LIMIT).get(0), Duration.ofHours(1))));
      redis.call("ZADD", candidate + ":delayed", now + 600, job("later", 10));
      redis.call("ZADD", candidate + ":reserved", now - 5, job("expired", 3));

      route.reclaim(message -> AttemptReset.reset(Format.LARAVEL, message));

      assertThat(redis.texts("LRANGE", legacy, 0, -1))
          .containsExactly(job("new", 0), job("ready", 0), job("expired", 0));
      assertThat(redis.texts("ZRANGE", legacy + ":delayed", 0, -1))
          .containsExactly(job("later", 0), job("lent", 0));
      assertThat(redis.number("ZSCORE", legacy + ":delayed", job("later", 0))).isEqualTo(now + 600);
      assertThat(route.broker.probe(route.candidate).isEmpty()).isTrue();
    }
  }

  private static String job(String id, int attempts) {
    return "{\"id\":\"%s\",\"attempts\":%d}".formatted(id, attempts);
  }

  @Test
  void aStreamEntrysRevisionReplacesOnlyItsBody() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.STREAM)) {
      redis.call("XADD", route.key(route.candidate), "*", "tenant", "7", "message", "old");

      route.reclaim(message -> MessageEdit.ofBody("new".getBytes(UTF_8)));

      assertThat(redis.call("XRANGE", route.key(route.legacy), "-", "+").get(0).get(1))
          .map(Object::toString)
          .containsExactly("tenant", "7", "message", "new");
    }
  }

  @Test
  void aWorkerPromotesLaravelsDueJobsAndTakesTheirTokens() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LARAVEL);
        Intake worker = route.worker(null, Waits.LIMIT)) {
      String key = route.key(route.candidate);
      redis.call("ZADD", key + ":delayed", now - 1, "due", now + 600, "later");

      assertThat(
              RedisTestRoute.bodies(
                  worker.take(9, Waits.LIMIT).stream().map(Claim::message).toList()))
          .containsExactly("due");
      assertThat(redis.number("LLEN", key + ":notify")).isZero();
    }
  }

  @Test
  void aWorkersRetryReachesSymfonysSetAsBareJson() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SYMFONY);
        Intake worker = route.worker(null, Waits.LIMIT)) {
      String json = "{\"body\":\"x\",\"headers\":[]}";
      route.add(route.candidate, "s:" + json.length() + ":\"" + json + "\";");
      worker.settle(
          List.of(
              new Settlement.Retry(worker.take(1, Waits.LIMIT).get(0), Duration.ofMinutes(10))));

      route.reclaim();

      assertThat(
              redis.texts(
                  "ZRANGEBYSCORE",
                  route.key(route.legacy) + "__queue",
                  (now + 600) * 1000,
                  (now + 700) * 1000))
          .containsExactly(json);
    }
  }

  @Test
  void readsEntriesOfEveryLengthThatChangesTheirPacking() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.STREAM)) {
      List<String> bodies =
          Stream.of(0, 15, 16, 31, 32, 255, 256, 65_535, 65_536).map("x"::repeat).toList();
      route.add(route.source, bodies.toArray(String[]::new));
      assertThat(route.route()).isEqualTo(bodies);
    }
  }

  @Test
  void deletesOnlyTheEntriesThatItMoved() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SYMFONY)) {
      String source = route.key(route.source);
      route.add(route.source, "a", "b");
      try (Source router = route.broker.source(route.source)) {
        Batch batch = RedisTestRoute.next(router);
        route.add(route.source, "c");
        List<String> ids =
            RedisTestRoute.sendAll(batch, route.legacy).stream()
                .map(sent -> ((SendResult.Confirmed) sent).destinationId())
                .toList();
        assertThat(
                redis.call("XRANGE", route.key(route.legacy), "-", "+").stream()
                    .map(entry -> entry.get(0).toString()))
            .isEqualTo(ids);
      }
      assertThat(redis.number("XLEN", source)).isEqualTo(1);

      // A worker finishes that one and leaves it in the stream.
      var read = redis.call("XREADGROUP", "GROUP", "symfony", "php", "STREAMS", source, ">");
      redis.call("XACK", source, "symfony", read.get(0).get(1).get(0).get(0));
      route.add(route.source, "d", "e");
      assertThat(route.route()).containsExactly("d", "e");
      assertThat(redis.number("XLEN", source)).isEqualTo(1);
    }
  }

  @Test
  void endsWhileTwinsWaitAndTakesWhatIsBehindThem() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SORTED_SET)) {
      for (int i = 0; i < 40; i++) {
        redis.call("ZADD", route.key(route.candidate), now + i, i);
        redis.call("ZADD", route.key(route.legacy), now + i, i);
      }
      redis.call("ZADD", route.key(route.candidate), now + 600, "later");

      assertThat(route.reclaim()).containsExactly("later");
      assertThat(route.broker.probe(route.candidate).total()).isEqualTo(40);
      assertThat(redis.number("ZSCORE", route.key(route.legacy), "later")).isEqualTo(now + 600);
    }
  }

  @Test
  void takesAStreamsUnreadAndAbandonedEntriesInTheWorkersOwnGroup() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SYMFONY)) {
      String candidate = route.key(route.candidate);
      route.add(route.candidate, "done", "abandoned", "running", "unread");
      redis.call("ZADD", candidate + "__queue", (now + 600) * 1000, "later");
      redis.call("XGROUP", "CREATE", candidate, "billing", 0);
      var read =
          redis
              .call("XREADGROUP", "GROUP", "billing", "php", "COUNT", 3, "STREAMS", candidate, ">")
              .get(0)
              .get(1);
      redis.call("XACK", candidate, "billing", read.get(0).get(0));
      redis.call("XCLAIM", candidate, "billing", "php", 0, read.get(1).get(0), "IDLE", 4_000_000);

      assertThat(route.reclaim()).containsExactly("abandoned", "unread", "later");

      assertThat(route.broker.probe(route.candidate))
          .isEqualTo(new QueueState(0L, 0L, 1L, null, Duration.ZERO));
      assertThat(redis.call("XINFO", "GROUPS", candidate).size()).isEqualTo(1);
      assertThat(redis.number("ZSCORE", route.key(route.legacy) + "__queue", "later"))
          .isEqualTo((now + 600) * 1000);
    }
  }

  @Test
  void willNotGuessWhichOfTwoGroupsIsTheCandidates() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.STREAM)) {
      route.add(route.candidate, "a");
      redis.call("XGROUP", "CREATE", route.key(route.candidate), "billing", 0);
      redis.call("XGROUP", "CREATE", route.key(route.candidate), "audit", 0);

      assertThatThrownBy(route::reclaim).hasMessageContaining("set its `group`");
      assertThat(route.broker.check()).extracting(Finding::queue).containsExactly(route.candidate);
    }
  }

  @Test
  void listsNoEntryThatSymfonyHasRetriedItself() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SYMFONY)) {
      QueueRef failed = QueueRef.named(RedisTestRoute.freshName());
      route.add(failed, "retried", "looked at", "waiting");
      redis.call("XGROUP", "CREATE", failed.name(), "symfony", 0);
      var read =
          redis
              .call(
                  "XREADGROUP",
                  "GROUP",
                  "symfony",
                  "php",
                  "COUNT",
                  2,
                  "STREAMS",
                  failed.name(),
                  ">")
              .get(0)
              .get(1);
      redis.call("XACK", failed.name(), "symfony", read.get(0).get(0));

      try (DeadLetterReader box = route.broker.openDeadLetters(failed)) {
        List<DeadLetter> letters = box.next();
        assertThat(box.size()).isEqualTo(2);
        assertThat(RedisTestRoute.bodies(letters.stream().map(DeadLetter::message).toList()))
            .containsExactly("looked at", "waiting");
        box.remove(letters);
      }
      assertThat(route.broker.probe(failed).isEmpty()).isTrue();
    }
  }

  @Test
  void readsOnlyASidesOwnJobsInSidekiqsDeadSet() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SIDEKIQ)) {
      String fresh = "{\"queue\":\"" + route.candidate.name() + "\",\"args\":[1.50]";
      redis.call(
          "ZADD",
          "dead",
          now,
          fresh + ",\"error_class\":\"Oops\",\"error_message\":\"no\",\"retry_count\":2}",
          now,
          "{\"queue\":\"other\"}");

      try (DeadLetterReader box = route.broker.openDeadLetters(QueueRef.named("dead"))) {
        List<DeadLetter> letters = box.next();
        assertThat(letters)
            .extracting(
                one -> new String(one.message().body(), UTF_8),
                DeadLetter::reason,
                DeadLetter::attempts)
            .containsExactly(tuple(fresh + "}", "Oops: no", 3));
        box.remove(letters);
      }
      assertThat(redis.texts("ZRANGE", "dead", 0, -1))
          .contains("{\"queue\":\"other\"}")
          .noneMatch(job -> job.startsWith(fresh));
      redis.call("DEL", "dead");
    }
  }

  @Test
  void replaysACeleryTaskWhole() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.CELERY);
        Sink legacy = route.broker.liveSink(route.legacy)) {
      String task = "{\"properties\": {\"reply_to\": \"caller\"}}";
      legacy.send(List.of(new ListElement(task.getBytes(UTF_8), 1))).join();
      assertThat(route.consume(route.legacy)).containsExactly(task);
    }
  }
}
