package dev.turnout.brokers.rabbitmq;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Asks a quorum queue itself whether it is empty. Its counts are zeros for as long as it has no
 * leader, whereas only a leader with a majority answers a {@code basic.get}. That takes a
 * connection of its own, since the broker says "no leader" by closing it.
 */
final class EmptyCheck implements AutoCloseable {
  private static final Duration ANSWER_WITHIN = Duration.ofSeconds(3);

  private final RabbitSettings settings;

  /** Each refusal leaves a line in the broker's log. */
  private final Set<String> forbidden = new HashSet<>();

  private final Map<String, Rest> rests = new HashMap<>();
  private volatile @Nullable Link link;
  private @Nullable Channel channel;

  /** Follows a get that took a message. It doubles, so that no delivery limit is ever used up. */
  private record Rest(Duration length, Stopwatch age) {}

  EmptyCheck(RabbitSettings settings) {
    this.settings = settings;
  }

  /** Whether the counts' "empty" stands. It does too where this login may not ask. */
  synchronized boolean confirms(String queue) {
    if (forbidden.contains(queue)) {
      return true;
    }
    Rest rest = rests.get(queue);
    if (rest != null && rest.age().isUnder(rest.length())) {
      return false;
    }
    try {
      if (get(queue) instanceof AMQP.Basic.GetEmpty) {
        rests.remove(queue);
        return true;
      }
      Duration length = rest == null ? Duration.ofSeconds(1) : rest.length().multipliedBy(2);
      rests.put(queue, new Rest(length, Stopwatch.started()));
    } catch (IOException | ShutdownSignalException | CompletionException e) {
      Reply reply = Reply.in(e);
      if (reply.isForbidden()) {
        forbidden.add(queue);
        return true;
      }
      if (reply.isLocked()) {
        // It is the leader that refuses a get on behalf of a single active consumer.
        return true;
      }
    }
    close(); // which gives back whatever was taken, or still may be
    return false;
  }

  private Method get(String queue) throws IOException {
    Link current = link;
    if (current == null || !current.isOpen()) {
      current = Dialer.dial(settings, "empty check");
      link = current;
    }
    if (channel == null || !channel.isOpen()) {
      channel = current.channel();
    }
    return channel
        .asyncCompletableRpc(new AMQP.Basic.Get.Builder().queue(queue).noAck(false).build())
        .orTimeout(ANSWER_WITHIN.toMillis(), TimeUnit.MILLISECONDS)
        .join()
        .getMethod();
  }

  @Override
  public void close() {
    Link current = link;
    if (current != null) {
      current.close();
    }
  }
}
