package dev.turnout.bench.redis;

import dev.turnout.bench.backlog.SourceBacklog;
import dev.turnout.testkit.redis.RedisFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.StreamFixture;
import java.util.List;

/** A backlog in one of Laravel's lists or in one of Symfony's streams. */
record RedisBacklog(RedisServer redis, RedisFixture fixture) implements SourceBacklog {
  @Override
  public void reset() {
    redis.call("FLUSHALL");
    fixture.create(SOURCE);
  }

  @Override
  public void add(List<String> bodies) {
    fixture.add(SOURCE, bodies);
  }

  @Override
  public List<String> forwarder() {
    return List.of(
        isStream() ? "stream" : "laravel",
        Integer.toString(redis.port()),
        fixture.key(SOURCE),
        fixture.key(LEGACY));
  }

  @Override
  public long moved(int jobs) {
    return jobs - redis.number(isStream() ? "XLEN" : "LLEN", fixture.key(SOURCE));
  }

  private boolean isStream() {
    return fixture instanceof StreamFixture;
  }
}
