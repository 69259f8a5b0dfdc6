package dev.turnout.brokers.redis.routing;

import static dev.turnout.brokers.redis.RedisTestRoute.next;
import static dev.turnout.brokers.redis.RedisTestRoute.sendAll;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisTestRoute;
import dev.turnout.brokers.redis.client.ListElement;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.SendResult.Gone;
import dev.turnout.brokers.routing.Sink;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.redis.RedisServer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class ListStructureTest {
  private static final SendResult DONE = SendResult.CONFIRMED;

  private final RedisServer redis = RedisServer.shared();

  @Test
  void promotesLaravelsDueJobsAndExpiredReservationsAndNoOthers() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LARAVEL)) {
      String key = "shop_queues:" + route.source.name();
      long now = Instant.now().getEpochSecond();
      redis.call("ZADD", key + ":delayed", now - 1, "due", now + 600, "later");
      redis.call("ZADD", key + ":reserved", now - 1, "abandoned", now + 600, "running");
      assertThat(route.broker.probe(route.source))
          .isEqualTo(new QueueState(2L, 1L, 1L, null, null));

      assertThat(route.route()).containsExactly("due", "abandoned");

      assertThat(redis.texts("ZRANGE", key + ":delayed", 0, -1)).containsExactly("later");
      assertThat(redis.texts("ZRANGE", key + ":reserved", 0, -1)).containsExactly("running");
      assertThat(redis.number("LLEN", key + ":notify")).isZero();
      assertThat(redis.texts("LRANGE", key + ".legacy:notify", 0, -1)).containsExactly("1", "1");
    }
  }

  @Test
  void leavesAloneWhatAWorkerTookAfterItWasRead() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.LIST);
        Source source = route.broker.source(route.source)) {
      route.add(route.source, "a", "b", "c");
      Batch batch = next(source);
      redis.call("LPOP", route.key(route.source));
      route.add(route.source, "new");

      assertThat(sendAll(batch, route.legacy)).containsExactly(new Gone(), DONE, DONE);
      batch.settle().join();

      assertThat(route.consume(route.legacy)).containsExactly("b", "c");
      assertThat(route.consume(route.source)).containsExactly("new");
    }
  }

  @Test
  void movesEachOfSeveralIdenticalElementsOnce() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SIDEKIQ);
        Source source = route.broker.source(route.source)) {
      route.add(route.source, "same", "other", "same");
      Batch batch = next(source);
      route.add(route.source, "same");
      redis.call("RPUSH", route.key(route.source), "put back");

      assertThat(sendAll(batch, route.legacy)).containsExactly(DONE, DONE, DONE);

      assertThat(route.consume(route.legacy)).containsExactly("same", "other", "same");
      assertThat(route.consume(route.source)).containsExactly("put back", "same");
    }
  }

  @Test
  void usesSidekiqsKeysAndEnds() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SIDEKIQ)) {
      redis.call("LPUSH", "queue:" + route.source.name(), "first", "second");

      route.route();

      assertThat(redis.texts("RPOP", "queue:" + route.legacy.name(), 2))
          .containsExactly("first", "second");
      assertThat(redis.texts("SMEMBERS", "queues")).contains(route.legacy.name());
    }
  }

  @Test
  void countsOneSidesJobsInSidekiqsDeadSet() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.SIDEKIQ)) {
      DeadLetterCounter dead = route.broker.deadLetterCounter(QueueRef.named("dead"));
      String job = "{\"queue\":\"%s\",\"jid\":\"%s\"}";
      String ours = job.formatted(route.candidate.name(), "b");
      try {
        redis.call("ZADD", "dead", 1700000000.25, job.formatted(route.candidate.name(), "a"));
        String cursor = dead.since(null).cursor();
        redis.call("ZADD", "dead", 1700000001.5, ours, 1700000002.5, job.formatted("mail", "c"));

        DeadLetterCounter.Arrivals arrivals = dead.since(cursor);

        assertThat(arrivals.count()).isEqualTo(1);
        assertThat(RedisTestRoute.bodies(arrivals.messages())).containsExactly(ours);
        assertThat(dead.since(arrivals.cursor()).count()).isZero();
      } finally {
        redis.call("DEL", "dead");
      }
    }
  }

  @Test
  void keepsCelerysPriorities() {
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.CELERY)) {
      String low = "\u0006\u00169";
      redis.call("LPUSH", route.source.name() + low, "low");
      redis.call("LPUSH", route.source.name(), "urgent");

      assertThat(route.route()).containsExactly("urgent");
      assertThat(route.route()).containsExactly("low");

      assertThat(redis.texts("LRANGE", route.legacy.name() + low, 0, -1)).containsExactly("low");
      assertThat(route.broker.probe(route.legacy).ready()).isEqualTo(2);
    }
  }

  @Test
  void aCeleryCopyCannotLeadBackToProduction() throws IOException {
    String task =
        """
        {"body": "W10=", "headers": {"id": "7"}, "properties": {"reply_to": "caller",
         "delivery_tag": "tag", "delivery_info": {"exchange": "x", "routing_key": "orders"}}}""";
    try (RedisTestRoute route = new RedisTestRoute(RedisConvention.CELERY);
        Sink shadow = route.broker.sink(route.shadow)) {
      shadow.send(List.of(new ListElement(task.getBytes(UTF_8), 0))).join();

      JsonNode copy = new ObjectMapper().readTree(route.consume(route.shadow).get(0));
      assertThat(copy.at("/properties/delivery_info/routing_key").asText())
          .isEqualTo(route.shadow.name());
      assertThat(copy.at("/properties/delivery_info/exchange").asText()).isEmpty();
      assertThat(copy.at("/properties/reply_to").isMissingNode()).isTrue();
      assertThat(copy.at("/properties/delivery_tag").asText()).isNotEqualTo("tag");
      assertThat(copy.at("/body").asText()).isEqualTo("W10=");
    }
  }

  @Test
  void pointsOutAPrefixThatLooksWrong() {
    try (RedisServer own = new RedisServer();
        RedisTestRoute route =
            new RedisTestRoute(own, RedisConvention.LARAVEL, QueueRef.named("orders"))) {
      own.call("RPUSH", "shop_database_queues:orders", "job");

      assertThat(route.broker.check())
          .singleElement()
          .satisfies(found -> assertThat(found.text()).contains("`prefix: \"shop_database_\"`"));
    }
  }
}
