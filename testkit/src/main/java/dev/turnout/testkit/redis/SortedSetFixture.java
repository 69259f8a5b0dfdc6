package dev.turnout.testkit.redis;

import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;

/** Queues that are sorted sets, scored by due time in seconds. */
public final class SortedSetFixture extends RedisFixture {
  public SortedSetFixture(RedisSetup setup) {
    super(setup, "sorted-set", "");
  }

  @Override
  public void add(String queue, List<String> bodies) {
    long now = Instant.now().getEpochSecond();
    redis()
        .call("ZADD", arguments(key(queue), bodies.stream().flatMap(body -> Stream.of(now, body))));
  }

  @Override
  public List<String> take(String queue) {
    if (isOut(queue)) {
      return List.of();
    }
    double now = System.currentTimeMillis() / 1000.0;
    List<String> due = redis().texts("ZRANGEBYSCORE", key(queue), "-inf", now, "LIMIT", 0, 10_000);
    if (!due.isEmpty()) {
      redis().call("ZREM", arguments(key(queue), due.stream()));
    }
    return due;
  }

  @Override
  public boolean isDrained(String source) {
    return redis().number("EXISTS", key(source)) == 0;
  }
}
