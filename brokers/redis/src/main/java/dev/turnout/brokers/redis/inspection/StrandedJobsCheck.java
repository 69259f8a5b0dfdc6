package dev.turnout.brokers.redis.inspection;

import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.Topology;
import dev.turnout.brokers.inspection.Finding;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.RedisConnection;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** Finds jobs that wait where nothing will ever pick them up. */
record StrandedJobsCheck(RedisSettings settings, RedisConnection connection) {
  private static final Duration OVERDUE = Duration.ofMinutes(5);

  Optional<Finding> check(QueueRef queue) {
    Topology topology = settings.topology();
    Optional<String> text = Optional.empty();
    if (queue.equals(topology.source())) {
      text = unknownToTheRoute(queue);
    } else if (topology.destinations().contains(queue)) {
      text = overdue(queue);
    }
    return text.map(sentence -> new Finding(Finding.Kind.WARNING, queue, sentence));
  }

  /** Finds a framework's delayed jobs beside a source that is routed as a plain list or stream. */
  private Optional<String> unknownToTheRoute(QueueRef source) {
    return switch (settings.convention()) {
      case LIST ->
          unpromoted(source, ":delayed", "laravel")
              .or(() -> unpromoted(source, ":reserved", "laravel"));
      case STREAM -> unpromoted(source, "__queue", "symfony");
      default -> Optional.empty();
    };
  }

  private Optional<String> unpromoted(QueueRef source, String suffix, String structure) {
    String key = settings.key(source) + suffix;
    long jobs = count(key, "+inf");
    return jobs == 0
        ? Optional.empty()
        : Optional.of(
            "%s holds %d jobs that Turnout will not route when they fall due; if they are the framework's, set `structure: %s`."
                .formatted(key, jobs, structure));
  }

  /** Finds a side's overdue delayed jobs, which only a worker that reads the side would promote. */
  private Optional<String> overdue(QueueRef side) {
    Instant longAgo = Instant.now().minus(OVERDUE);
    String key = settings.key(side);
    long jobs =
        switch (settings.convention()) {
          case LARAVEL ->
              count(key + ":delayed", longAgo.getEpochSecond())
                  + count(key + ":reserved", longAgo.getEpochSecond());
          case SYMFONY -> count(key + "__queue", longAgo.toEpochMilli());
          default -> 0;
        };
    return jobs == 0
        ? Optional.empty()
        : Optional.of(
            "%d delayed jobs of %s fell due over %d minutes ago, so no worker reads it; start its workers."
                .formatted(jobs, side.name(), OVERDUE.toMinutes()));
  }

  /** Zero too for a key that is no sorted set, or that the user may not read. */
  private long count(String key, Object latest) {
    Response type = connection.callIfAllowed(Request.cmd(Command.TYPE, key));
    return type != null && type.toString().equals("zset")
        ? connection.call(Command.ZCOUNT, key, "-inf", latest.toString()).toLong()
        : 0;
  }
}
