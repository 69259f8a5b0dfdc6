package dev.turnout.brokers.redis.routing;

import static dev.turnout.brokers.redis.RedisTestRoute.next;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetterCounter;
import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisTestRoute;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.messages.Message;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StreamStructureTest {
  private final RedisServer redis = RedisServer.shared();
  private final String stream = RedisTestRoute.freshName();

  private RedisTestRoute route(RedisConvention convention, String group, String start) {
    return new RedisTestRoute(redis, convention, new QueueRef(stream, group, start));
  }

  private void add(String... bodies) {
    Stream.of(bodies).forEach(body -> redis.call("XADD", stream, "*", "message", body));
  }

  private String workerReadsOne(String key) {
    return redis
        .call("XREADGROUP", "GROUP", "symfony", "consumer", "COUNT", 1, "STREAMS", key, ">")
        .get(0)
        .get(1)
        .get(0)
        .get(0)
        .toString();
  }

  @Test
  void continuesInSymfonysGroupAndTakesOnlyAbandonedEntriesFromItsWorkers() {
    redis.call("XGROUP", "CREATE", stream, "symfony", 0, "MKSTREAM");
    add("done", "running", "abandoned", "waiting");
    redis.call("XACK", stream, "symfony", workerReadsOne(stream));
    workerReadsOne(stream);
    redis.call(
        "XCLAIM", stream, "symfony", "consumer", 0, workerReadsOne(stream), "IDLE", 4_000_000);

    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, null)) {
      assertThat(route.route()).containsExactly("abandoned");
      assertThat(route.route()).containsExactly("waiting");
      assertThat(route.route()).isEmpty();
      assertThat(route.broker.probe(route.source))
          .isEqualTo(new QueueState(0L, 0L, 1L, null, Duration.ZERO));
    }
    assertThat(redis.call("XINFO", "GROUPS", stream)).hasSize(1);
    assertThat(redis.number("XLEN", stream)).isEqualTo(2);
  }

  @Test
  void promotesSymfonysDelayedMessagesWhenDue() {
    long now = System.currentTimeMillis();
    redis.call("ZADD", stream + "__queue", now - 60_000, "due", now + 600_000, "later");
    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, null)) {
      QueueState state = route.broker.probe(route.source);
      assertThat(List.of(state.ready(), state.delayed())).containsExactly(1L, 1L);
      assertThat(state.age()).isGreaterThanOrEqualTo(Duration.ofMinutes(1));

      assertThat(route.route()).containsExactly("due");
      assertThat(route.route()).isEmpty();
    }
  }

  @Test
  void neverAddsASecondGroupToSymfonysStream() {
    redis.call("XGROUP", "CREATE", stream, "shop", 0, "MKSTREAM");
    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, "earliest")) {
      assertThat(route.broker.check())
          .singleElement()
          .satisfies(found -> assertThat(found.text()).contains("set `group`", "from: shop"));
      assertThatThrownBy(route::route).isInstanceOf(BrokerException.class);
    }
    assertThat(redis.call("XINFO", "GROUPS", stream)).hasSize(1);
  }

  @Test
  void asksWhereANewGroupStartsInAStreamWithHistory() {
    add("old");
    try (RedisTestRoute route = route(RedisConvention.STREAM, null, null)) {
      assertThat(route.broker.check())
          .singleElement()
          .satisfies(found -> assertThat(found.text()).contains("set `start`"));
    }
  }

  @ParameterizedTest
  @CsvSource({"earliest, 2", "group:symfony, 1", "latest, 0"})
  void aNewGroupStartsWhereItIsTold(String start, int moved) {
    redis.call("XGROUP", "CREATE", stream, "symfony", 0, "MKSTREAM");
    add("read", "unread");
    workerReadsOne(stream);
    try (RedisTestRoute route = route(RedisConvention.STREAM, "turnout", start)) {
      assertThat(route.route()).hasSize(moved);
    }
    assertThat(redis.number("XLEN", stream)).isEqualTo(2);
  }

  @Test
  void keepsEveryFieldInOrderAndOffersTheOthersAsHeaders() {
    redis.call("XADD", stream, "*", "z", "1", "message", "body", "z", "2", "order_id", "7");
    try (RedisTestRoute route = route(RedisConvention.STREAM, null, "earliest");
        Source source = route.broker.source(route.source)) {
      Batch batch = next(source);
      Message entry = batch.messages().get(0);
      assertThat(entry.header("order_id")).isEqualTo("7");
      assertThat(route.broker.restore(entry.body(), entry.metadata()))
          .usingRecursiveComparison()
          .isEqualTo(entry);

      SendResult result = RedisTestRoute.sendAll(batch, route.legacy).get(0);

      var moved = redis.call("XRANGE", route.legacy.name(), "-", "+").get(0);
      assertThat(result).isEqualTo(new SendResult.Confirmed(moved.get(0).toString()));
      assertThat(moved.get(1))
          .map(Object::toString)
          .containsExactly("z", "1", "message", "body", "z", "2", "order_id", "7");
    }
  }

  @Test
  void anEntryTooWideToMoveIsUnfitAndRepeatsNoOther() {
    add("before");
    redis.call(
        "XADD",
        Stream.concat(Stream.of(stream, "*"), Stream.generate(() -> "x").limit(9000)).toArray());
    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, null);
        Source source = route.broker.source(route.source)) {
      Batch batch = next(source);

      assertThat(RedisTestRoute.sendAll(batch, route.legacy))
          .hasExactlyElementsOfTypes(SendResult.Confirmed.class, SendResult.Unfit.class);
      batch.settle().join();

      assertThat(route.route()).isEmpty();
      assertThat(route.consume(route.legacy)).containsExactly("before");
    }
  }

  @Test
  void getsPastAnEntryThatWasTrimmedWhileItWasPending() {
    add("trimmed", "kept");
    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, null)) {
      try (Source crashed = route.broker.source(route.source)) {
        next(crashed);
      }
      redis.call("XTRIM", stream, "MAXLEN", 1);

      assertThat(route.route()).containsExactly("kept");
      assertThat(route.broker.probe(route.source).inFlight()).isZero();
    }
  }

  @Test
  void depthLeavesOutAcknowledgedEntriesEvenAfterADeletion() {
    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, null)) {
      String legacy = route.legacy.name();
      redis.call("XGROUP", "CREATE", legacy, "symfony", 0, "MKSTREAM");
      for (int second = 1; second <= 5; second++) {
        redis.call("XADD", legacy, second + "000-0", "message", "job");
      }
      redis.call("XACK", legacy, "symfony", workerReadsOne(legacy));
      workerReadsOne(legacy);
      assertThat(route.broker.probe(route.legacy).ready()).isEqualTo(3);
      redis.call("XDEL", legacy, "4000-0");

      QueueState state = route.broker.probe(route.legacy);

      assertThat(List.of(state.ready(), state.inFlight())).containsExactly(2L, 1L);
      assertThat(Instant.now().minus(state.age()))
          .isBetween(Instant.ofEpochSecond(3), Instant.ofEpochSecond(90));
    }
  }

  @Test
  void countsDeadLettersThatWereDeletedBeforeTheyWereSeen() {
    try (RedisTestRoute route = route(RedisConvention.SYMFONY, null, null)) {
      DeadLetterCounter dead = route.broker.deadLetterCounter(route.source);
      add("before");
      String cursor = dead.since(null).cursor();
      add("retried", "kept");
      redis.call("XTRIM", stream, "MAXLEN", 1);

      DeadLetterCounter.Arrivals arrivals = dead.since(cursor);

      assertThat(arrivals.count()).isEqualTo(2);
      assertThat(arrivals.doubt()).isNull();
      assertThat(RedisTestRoute.bodies(arrivals.messages())).containsExactly("kept");
      assertThat(dead.since(arrivals.cursor()).count()).isZero();
    }
  }
}
