package dev.turnout.brokers.redis;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.PollingSource;
import dev.turnout.brokers.QueueRef;
import dev.turnout.messages.Message;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Polls the front of a queue. A message leaves the queue only in the script that moves it. */
final class RedisSource extends PollingSource {
  private static final int FIRST_LIMIT = 16;

  private final Link link;
  private final QueueRef queue;
  private final List<Structure.Reader> parts;
  private final boolean backlog;
  private int limit = FIRST_LIMIT;
  private @Nullable Last last;

  /**
   * @param whole whether a higher limit would have shown no more
   */
  private record Last(Structure.Reader part, RedisBatch batch, boolean whole) {}

  /**
   * @param parts the places where the queue's messages wait; the first that has any is read
   * @param backlog whether to drop a part whose messages cannot move yet, so that reclaim ends
   */
  RedisSource(
      RedisSettings settings,
      QueueRef queue,
      Function<Link, List<Structure.Reader>> parts,
      boolean backlog) {
    super(settings.poll());
    link = new Link(settings.endpoint());
    this.queue = queue;
    this.backlog = backlog;
    try {
      this.parts = new ArrayList<>(parts.apply(link));
    } catch (BrokerException e) {
      link.close();
      throw e;
    }
  }

  @Override
  protected @Nullable Look look() {
    if (backlog && last != null && last.whole() && !last.batch().changedAnything()) {
      parts.remove(last.part());
    }
    last = null;
    for (Structure.Reader part : parts) {
      List<Message> messages = part.read().apply(limit);
      if (!messages.isEmpty()) {
        RedisBatch batch = new RedisBatch(part.move(), queue, messages);
        last = new Last(part, batch, messages.size() < limit || limit == Structure.BATCH_MESSAGES);
        // Raise the limit gradually: a script loads all that it is asked for before it can apply
        // the bound in bytes.
        limit = Math.min(Structure.BATCH_MESSAGES, Math.max(FIRST_LIMIT, 2 * messages.size()));
        return batch;
      }
    }
    limit = FIRST_LIMIT;
    return null;
  }

  @Override
  public void close() {
    link.close();
  }
}
