package dev.turnout.testkit.redis;

import java.util.List;

/** Queues that are lists. */
public final class ListFixture extends RedisFixture {
  private final boolean pushLeft;
  private final boolean laravel;

  private ListFixture(RedisSetup setup, String structure, String prefix) {
    super(setup, structure, prefix);
    pushLeft = structure.equals("celery");
    laravel = structure.equals("laravel");
  }

  public static ListFixture plain(RedisSetup setup) {
    return new ListFixture(setup, "list", "");
  }

  public static ListFixture laravel(RedisSetup setup) {
    return new ListFixture(setup, "laravel", "shop_database_");
  }

  public static ListFixture celery(RedisSetup setup) {
    return new ListFixture(setup, "celery", "");
  }

  @Override
  public void add(String queue, List<String> bodies) {
    if (laravel) {
      redis().call("RPUSH", arguments(key(queue) + ":notify", bodies.stream().map(body -> 1)));
    }
    redis().call(pushLeft ? "LPUSH" : "RPUSH", arguments(key(queue), bodies.stream()));
  }

  @Override
  public List<String> take(String queue) {
    return isOut(queue) ? List.of() : redis().texts(pushLeft ? "RPOP" : "LPOP", key(queue), 10_000);
  }

  @Override
  public boolean isDrained(String source) {
    return redis().number("EXISTS", key(source)) == 0;
  }
}
