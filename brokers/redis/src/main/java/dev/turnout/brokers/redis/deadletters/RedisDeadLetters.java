package dev.turnout.brokers.redis.deadletters;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.deadletters.DeadLetterReader;
import dev.turnout.brokers.redis.client.LuaScript;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.redis.routing.RedisStructure;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads dead letters from lists or a sorted set, by position. Reading changes nothing. */
public final class RedisDeadLetters implements DeadLetterReader {
  private static final LuaScript READ = LuaScript.of("page");
  private static final LuaScript REMOVE = LuaScript.of("page-remove");
  private static final int PAGE = 200;

  /**
   * @param keys the list or set, and then Laravel's {@code :notify}
   * @param kind as {@code page.lua} takes it
   */
  public record LetterKey(List<String> keys, String kind, LetterParser reading) {}

  public interface LetterParser {
    /** Null when the member is another queue's. */
    @Nullable DeadLetter letter(String id, byte[] member, String score);
  }

  private final RedisConnection connection;
  private final List<LetterKey> letterKeys;
  private final long[] unread;
  private final long size;

  /** How often each body has been read. This number gives identical letters different ids. */
  private final Map<UUID, Integer> seen = new HashMap<>();

  private final Map<String, byte[]> members = new HashMap<>();
  private int keyIndex;
  private long kept;

  public RedisDeadLetters(RedisConnection connection, List<LetterKey> letterKeys) {
    this.connection = connection;
    this.letterKeys = letterKeys;
    unread = letterKeys.stream().mapToLong(this::length).toArray();
    size = Arrays.stream(unread).sum();
  }

  private long length(LetterKey one) {
    return connection
        .call(one.kind().equals("set") ? Command.ZCARD : Command.LLEN, one.keys().get(0))
        .toLong();
  }

  @Override
  public long size() {
    return size;
  }

  @Override
  public List<DeadLetter> next() {
    members.clear();
    List<DeadLetter> letters = new ArrayList<>();
    while (letters.isEmpty() && keyIndex < letterKeys.size()) {
      if (unread[keyIndex] == 0) {
        keyIndex++;
        kept = 0;
      } else {
        readPage(letterKeys.get(keyIndex), letters);
      }
    }
    return letters;
  }

  private void readPage(LetterKey from, List<DeadLetter> letters) {
    Response pairs =
        connection.call(
            READ.on(from.keys())
                .arg(from.kind())
                .arg(kept)
                .arg(Math.min(PAGE, unread[keyIndex]))
                .arg(RedisStructure.batchBytes()));
    int count = pairs.size() / 2;
    unread[keyIndex] = count == 0 ? 0 : unread[keyIndex] - count;
    kept += count;
    for (int i = 0; i < pairs.size(); i += 2) {
      byte[] member = pairs.get(i).toBytes();
      UUID hash = UUID.nameUUIDFromBytes(member);
      int nth = seen.merge(hash, 1, Integer::sum);
      String id = nth == 1 ? hash.toString() : hash + "-" + nth;
      DeadLetter letter = from.reading().letter(id, member, pairs.get(i + 1).toString());
      if (letter != null) {
        members.put(id, member);
        letters.add(letter);
      }
    }
  }

  @Override
  public void remove(List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      Request request =
          REMOVE.on(letterKeys.get(keyIndex).keys()).arg(letterKeys.get(keyIndex).kind());
      letters.forEach(letter -> request.arg(requireNonNull(members.get(letter.id()))));
      connection.call(request);
      kept -= letters.size();
    }
  }

  @Override
  public void close() {
    // Nothing is held, and the connection is the broker's.
  }
}
