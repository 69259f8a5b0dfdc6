package dev.turnout.brokers.redis.routing;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.redis.client.RedisConnection;
import dev.turnout.brokers.routing.PollingSource;
import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Polls the front of a queue. A message leaves the queue only in the script that moves it. */
public final class RedisSource extends PollingSource {
  private static final int FIRST_LIMIT = 16;

  private final RedisConnection connection;
  private final QueueRef queue;

  /** The places where the queue's messages wait. The first that has any is read. */
  private final List<RedisStructure.Reader> parts;

  private final boolean backlog;
  private int limit = FIRST_LIMIT;
  private @Nullable LastRead last;

  /**
   * @param whole whether a higher limit would have shown no more
   */
  private record LastRead(RedisStructure.Reader part, RedisBatch batch, boolean whole) {}

  /**
   * Closes the structure's connection when it is closed itself.
   *
   * @param backlog whether to read for a reclaim, which leaves out a part whose messages cannot
   *     move yet, so that it ends
   */
  public RedisSource(RedisStructure structure, QueueRef queue, boolean backlog) {
    super(structure.settings().poll());
    connection = structure.connection();
    this.queue = queue;
    this.backlog = backlog;
    try {
      parts =
          new ArrayList<>(backlog ? structure.backlog(queue) : List.of(structure.reader(queue)));
    } catch (BrokerException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  protected @Nullable PolledBatch readBatch() {
    if (backlog && last != null && last.whole() && !last.batch().changedAnything()) {
      parts.remove(last.part());
    }
    last = null;
    for (RedisStructure.Reader part : parts) {
      List<Message> messages = part.read().apply(limit);
      if (!messages.isEmpty()) {
        RedisBatch batch = new RedisBatch(part.move(), queue, messages);
        last =
            new LastRead(
                part, batch, messages.size() < limit || limit == RedisStructure.BATCH_MESSAGES);
        // Raise the limit gradually: a script loads all that it is asked for before it can apply
        // the bound in bytes.
        limit = Math.min(RedisStructure.BATCH_MESSAGES, Math.max(FIRST_LIMIT, 2 * messages.size()));
        return batch;
      }
    }
    limit = FIRST_LIMIT;
    return null;
  }

  @Override
  public void close() {
    connection.close();
  }
}
