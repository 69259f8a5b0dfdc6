package dev.turnout.brokers.redis;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.DeadLetter;
import dev.turnout.brokers.Letterbox;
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
final class PagedLetters implements Letterbox {
  private static final Script READ = Script.of("page");
  private static final Script REMOVE = Script.of("page-remove");
  private static final int PAGE = 200;

  /**
   * @param keys the list or set, and then Laravel's {@code :notify}
   * @param kind as {@code page.lua} takes it
   */
  record Pile(List<String> keys, String kind, Reading reading) {}

  interface Reading {
    /** Null when the member is another queue's. */
    @Nullable DeadLetter letter(String id, byte[] member, String score);
  }

  private final Link link;
  private final List<Pile> piles;
  private final long[] unread;
  private final long size;

  /** How often each body has been read. This number gives identical letters different ids. */
  private final Map<UUID, Integer> seen = new HashMap<>();

  private final Map<String, byte[]> members = new HashMap<>();
  private int pile;
  private long kept;

  PagedLetters(Link link, List<Pile> piles) {
    this.link = link;
    this.piles = piles;
    unread = piles.stream().mapToLong(this::length).toArray();
    size = Arrays.stream(unread).sum();
  }

  private long length(Pile one) {
    return link.call(one.kind().equals("set") ? Command.ZCARD : Command.LLEN, one.keys().get(0))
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
    while (letters.isEmpty() && pile < piles.size()) {
      if (unread[pile] == 0) {
        pile++;
        kept = 0;
      } else {
        readPage(piles.get(pile), letters);
      }
    }
    return letters;
  }

  private void readPage(Pile from, List<DeadLetter> letters) {
    Response pairs =
        link.call(
            READ.on(from.keys())
                .arg(from.kind())
                .arg(kept)
                .arg(Math.min(PAGE, unread[pile]))
                .arg(Structure.batchBytes()));
    int count = pairs.size() / 2;
    unread[pile] = count == 0 ? 0 : unread[pile] - count;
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
      Request request = REMOVE.on(piles.get(pile).keys()).arg(piles.get(pile).kind());
      letters.forEach(letter -> request.arg(requireNonNull(members.get(letter.id()))));
      link.call(request);
      kept -= letters.size();
    }
  }

  @Override
  public void close() {
    // Nothing is held, and the connection is the broker's.
  }
}
