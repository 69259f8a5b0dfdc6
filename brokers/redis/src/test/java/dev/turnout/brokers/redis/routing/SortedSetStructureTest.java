package dev.turnout.brokers.redis.routing;

import static dev.turnout.brokers.redis.RedisTestRoute.next;
import static dev.turnout.brokers.redis.RedisTestRoute.sendAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.brokers.inspection.QueueState;
import dev.turnout.brokers.redis.RedisConvention;
import dev.turnout.brokers.redis.RedisTestRoute;
import dev.turnout.brokers.routing.Batch;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.brokers.routing.Source;
import dev.turnout.testkit.redis.RedisServer;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedSetStructureTest {
  private final RedisTestRoute route = new RedisTestRoute(RedisConvention.SORTED_SET);
  private final RedisServer redis = route.redis;
  private final String source = route.source.name();
  private final long now = Instant.now().getEpochSecond();

  @AfterEach
  void close() {
    route.close();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1000, 1_000_000})
  void movesOnlyWhatIsDueAndKeepsItsScoreInAnyUnit(long perSecond) {
    long due = (now - 120) * perSecond + 1;
    redis.call("ZADD", source, due, "due", (now + 600) * perSecond, "later");

    QueueState state = route.broker.probe(route.source);
    assertThat(List.of(state.ready(), state.delayed())).containsExactly(1L, 1L);
    assertThat(state.age().toSeconds()).isBetween(119L, 220L);
    assertThat(route.route()).containsExactly("due");

    assertThat(redis.texts("ZRANGE", route.legacy.name(), 0, -1, "WITHSCORES"))
        .containsExactly("due", Long.toString(due));
    assertThat(route.route()).isEmpty();
  }

  @Test
  void leavesAJobThatWasPostponedAfterItWasRead() {
    redis.call("ZADD", source, now - 1, "job");
    try (Source open = route.broker.source(route.source)) {
      Batch batch = next(open);
      redis.call("ZADD", source, now + 600, "job");

      assertThat(sendAll(batch, route.legacy)).containsExactly(new SendResult.Gone());
      batch.settle().join();
    }
    assertThat(route.broker.probe(route.source).delayed()).isEqualTo(1);
  }

  @Test
  void aJobWaitsForItsTwinInsteadOfMergingWithIt() {
    redis.call("ZADD", route.legacy.name(), now - 5, "same");
    redis.call("ZADD", source, now - 1, "same", now - 1, "unlike");
    route.route();
    assertThat(route.consume(route.legacy)).containsExactly("same", "unlike");

    route.route();

    assertThat(route.consume(route.legacy)).containsExactly("same");
    assertThat(redis.number("ZCARD", source)).isZero();
  }

  @Test
  void aScoreThatIsNoTimeGivesNoAge() {
    redis.call("ZADD", source, 0, "at once");

    assertThat(route.broker.probe(route.source))
        .isEqualTo(new QueueState(1L, 0L, null, null, null));
  }
}
