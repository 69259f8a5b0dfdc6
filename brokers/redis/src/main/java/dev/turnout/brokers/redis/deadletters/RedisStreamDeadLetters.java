package dev.turnout.brokers.redis.deadletters;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.redis.RedisSettings;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.client.StreamEntry;
import dev.turnout.brokers.redis.routing.RedisStructure;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.List;

/** Reads dead letters from a stream, by id. Reading changes nothing. */
public final class RedisStreamDeadLetters implements DeadLetterReader {
  private static final LuaScript READ = LuaScript.of("streams", "stream-letters");
  private static final LuaScript REMOVE = LuaScript.of("streams", "stream-remove");
  private static final int PAGE = 200;

  private final RedisConnection connection;
  private final RedisSettings settings;
  private final List<String> key;
  private final String group;
  private final long size;
  private final String last;
  private String after = "0-0";

  /**
   * @param group its acknowledged entries are skipped as already retried; empty for none
   */
  public RedisStreamDeadLetters(
      RedisConnection connection, RedisSettings settings, QueueRef dlq, String group, long size) {
    this.connection = connection;
    this.settings = settings;
    this.group = group;
    this.size = size;
    key = List.of(settings.key(dlq));
    Response newest = connection.call(Command.XREVRANGE, key.get(0), "+", "-", "COUNT", 1);
    last = newest.size() == 0 ? after : newest.get(0).get(0).toString();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public List<DeadLetter> next() {
    List<DeadLetter> letters = List.of();
    while (letters.isEmpty() && !after.equals(last)) {
      Response page =
          connection.call(
              READ.on(key)
                  .arg(group)
                  .arg(after)
                  .arg(last)
                  .arg(PAGE)
                  .arg(RedisStructure.batchBytes()));
      after = page.get(0).toString().isEmpty() ? last : page.get(0).toString();
      letters = page.get(1).stream().map(this::letter).toList();
    }
    return letters;
  }

  private DeadLetter letter(Response stored) {
    StreamEntry marked = StreamEntry.of(stored, settings.field());
    StreamEntry entry = marked.without(FailureMarks.NAMES, settings.field());
    DeadLetter letter =
        DeadLetter.parse(
            settings.topology().format(),
            entry.id(),
            entry.body(),
            FailureMarks.fromHeaders(marked.headers()),
            entry::withBody);
    return letter.failedAt() != null
        ? letter
        : new DeadLetter(
            letter.id(), letter.message(), entry.added(), letter.reason(), letter.attempts());
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      Request request = REMOVE.on(key);
      letters.forEach(letter -> request.arg(letter.id()));
      connection.call(request);
    }
  }

  @Override
  public void close() {
    // Nothing is held, and the connection is the broker's.
  }
}
