package dev.turnout.bench.redis;

import dev.turnout.bench.Harness;
import dev.turnout.bench.backlog.BacklogDrain;
import dev.turnout.bench.backlog.PhpJobs;
import dev.turnout.testkit.redis.ListFixture;
import dev.turnout.testkit.redis.RedisServer;
import dev.turnout.testkit.redis.StreamFixture;

/**
 * Routes Laravel's lists and Symfony's streams, beside a forwarder that moves one job at a time.
 */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) {
    Harness.run(
        arguments,
        harness -> {
          try (RedisServer redis = new RedisServer("--appendonly", "no")) {
            if (harness.wants("laravel")) {
              new BacklogDrain(new RedisBacklog(redis, ListFixture.laravel(redis)), PhpJobs.LARAVEL)
                  .compare(harness, "Laravel list", 500_000, 40_000);
            }
            if (harness.wants("symfony")) {
              new BacklogDrain(new RedisBacklog(redis, new StreamFixture(redis)), PhpJobs.SYMFONY)
                  .compare(harness, "Symfony stream", 500_000, 40_000);
            }
          }
        });
  }
}
