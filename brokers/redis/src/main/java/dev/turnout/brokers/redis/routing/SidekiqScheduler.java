package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.SidekiqKeys;
import dev.turnout.common.Stopwatch;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.List;

/**
 * Enqueues overdue scheduled jobs once no Sidekiq process is left to do so. Until then it leaves
 * them to Sidekiq, which also runs the application's client middleware on them.
 */
final class SidekiqScheduler implements Runnable {
  private static final LuaScript PROMOTE = LuaScript.of("sidekiq-promote");
  private static final Duration OVERDUE = Duration.ofMinutes(1);
  private static final Duration EVERY = Duration.ofSeconds(5);

  private final RedisConnection connection;
  private final String key;
  private final SidekiqKeys names;
  private final Stopwatch sinceSweep = new Stopwatch();
  private long rank;

  SidekiqScheduler(RedisConnection connection, String key) {
    this.connection = connection;
    this.key = key;
    names = SidekiqKeys.of(key);
  }

  @Override
  public void run() {
    if (sinceSweep.isUnder(EVERY)) {
      return;
    }
    Response reply =
        connection.callIfAllowed(
            PROMOTE
                .on(List.of(key, names.namespace() + "schedule"))
                .arg(System.currentTimeMillis())
                .arg(names.queue())
                .arg(OVERDUE.toSeconds())
                .arg(rank));

    rank = reply == null ? 0 : Math.max(0, reply.toLong());
    if (reply == null || reply.toLong() < 0) {
      sinceSweep.start();
    }
  }
}
