package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.PackedEntryParser;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.StreamEntry;
import dev.turnout.brokers.routing.SendResult;
import dev.turnout.common.Stopwatch;
import dev.turnout.messages.Message;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads a stream in its workers' group, and moves the entries that are still pending for it. */
final class StreamReader {
  private static final Logger LOG = LoggerFactory.getLogger(StreamReader.class);
  private static final LuaScript READ = LuaScript.of("streams", "stream-read");
  private static final LuaScript MOVE = LuaScript.of("streams", "stream-move");
  private static final LuaScript MOVE_RUN = LuaScript.of("streams", "stream-move-run");

  /** Well within what a script can pass to one command. */
  private static final int MOST_FIELDS = 1000;

  /**
   * Every router reads under this one name, so the next router finishes what a dead one had read.
   * Two routers may then hold the same entry, and only the first to move it succeeds.
   */
  private static final String CONSUMER = "turnout";

  private static final String SCAN_START = "0-0";
  private static final Duration CLAIM_EVERY = Duration.ofSeconds(5);

  private final RedisConnection connection;
  private final RedisSettings settings;
  private final List<String> keys;
  private final String group;
  private String claimFrom = SCAN_START;
  private final Stopwatch sinceClaim = new Stopwatch();

  /** The last batch, if all of it was new to the group and so is one unbroken range of ids. */
  private List<Message> run = List.of();

  StreamReader(
      RedisConnection connection, RedisSettings settings, List<String> keys, String group) {
    this.connection = connection;
    this.settings = settings;
    this.keys = keys;
    this.group = group;
  }

  List<Message> read(int limit) {
    boolean claim = !claimFrom.equals(SCAN_START) || !sinceClaim.isUnder(CLAIM_EVERY);
    Response reply =
        connection.call(
            READ.on(keys)
                .arg(System.currentTimeMillis())
                .arg(group)
                .arg(CONSUMER)
                .arg(limit)
                .arg(RedisStructure.batchBytes())
                .arg(claim ? claimFrom : "")
                .arg(settings.retryAfter().toMillis()));
    if (claim) {
      claimFrom = reply.get(1).toString();
      sinceClaim.start();
    }
    if (reply.get(2).toLong() > 0) {
      LOG.warn(
          "{} entries of {} were trimmed or deleted before anyone had finished them",
          reply.get(2).toLong(),
          keys.get(0));
    }
    List<Message> entries = PackedEntryParser.read(reply.get(0).toBytes(), settings.field());
    run = reply.get(3).toLong() == 0 ? entries : List.of();
    return entries;
  }

  List<SendResult> move(MovePlan plan) {
    if (sendsTheRun(plan)) {
      String added =
          connection
              .call(request(MOVE_RUN, plan).arg(id(run.get(0))).arg(id(run.get(run.size() - 1))))
              .toString();
      if (!added.isEmpty()) {
        return Stream.of(added.split(" ")).<SendResult>map(SendResult.Confirmed::new).toList();
      }
    }
    Request request = request(MOVE, plan);
    plan.messages().forEach(entry -> ((StreamEntry) entry).addTo(request.arg(id(entry))));
    return MovePlan.results(connection.call(request));
  }

  private boolean sendsTheRun(MovePlan plan) {
    if (plan.queues().size() == 1 || plan.messages().size() != run.size()) {
      return false;
    }
    for (int i = 0; i < run.size(); i++) {
      StreamEntry entry = (StreamEntry) plan.messages().get(i);
      if (!entry.id().equals(id(run.get(i))) || entry.fields().size() > MOST_FIELDS) {
        return false;
      }
    }
    return true;
  }

  private Request request(LuaScript script, MovePlan plan) {
    return script
        .on(plan.queues().stream().map(settings::key).toList())
        .arg(group)
        .arg(CONSUMER)
        .arg(LuaScript.flag(settings.deleteAfterAck()))
        .arg(plan.targets());
  }

  private static String id(Message entry) {
    return ((StreamEntry) entry).id();
  }
}
