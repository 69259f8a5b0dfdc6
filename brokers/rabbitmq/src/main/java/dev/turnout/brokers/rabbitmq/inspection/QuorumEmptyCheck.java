package dev.turnout.brokers.rabbitmq.inspection;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Method;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.client.CloseReply;
import dev.turnout.brokers.rabbitmq.client.RabbitConnection;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import dev.turnout.common.Stopwatch;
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
 * Confirms that a quorum queue is empty. Its counts read zero while it has no leader, whereas only
 * a leader with a majority answers a {@code basic.get}. This needs its own connection, since the
 * broker reports a missing leader by closing it.
 */
final class QuorumEmptyCheck implements AutoCloseable {
  private static final Duration ANSWER_WITHIN = Duration.ofSeconds(3);

  /** Always empty. The broker deletes it when no router has read it for an hour. */
  private static final String WITNESS = "turnout.quorum-check";

  private static final Map<String, Object> WITNESS_ARGUMENTS =
      Map.of("x-queue-type", "quorum", "x-expires", Duration.ofHours(1).toMillis());

  private final RabbitSettings settings;

  /** Queues that this login may not read. Asking again would add to the broker's log each time. */
  private final Set<String> forbidden = new HashSet<>();

  private final Map<String, Pause> pauses = new HashMap<>();
  private volatile @Nullable RabbitConnection connection;
  private @Nullable Channel channel;

  /** The wait after a get took a message. It doubles, so that no delivery limit is used up. */
  private record Pause(Duration length, Stopwatch age) {}

  QuorumEmptyCheck(RabbitSettings settings) {
    this.settings = settings;
  }

  /**
   * Whether the cluster has the majority that a leader needs. This is for a queue that must keep
   * its order, since a consumer could overtake a message that {@link #confirms} takes and returns.
   */
  boolean confirmsMajority() {
    return confirms(WITNESS);
  }

  /**
   * Whether the queue really is empty. For one that this login may not read, a majority will do.
   */
  synchronized boolean confirms(String queue) {
    if (forbidden.contains(queue)) {
      return queue.equals(WITNESS) || confirmsMajority();
    }
    Pause pause = pauses.get(queue);
    if (pause != null && pause.age().isUnder(pause.length())) {
      return false;
    }
    try {
      if (get(queue) instanceof AMQP.Basic.GetEmpty) {
        pauses.remove(queue);
        return true;
      }
      Duration length = pause == null ? Duration.ofSeconds(1) : pause.length().multipliedBy(2);
      pauses.put(queue, new Pause(length, Stopwatch.started()));
    } catch (IOException | ShutdownSignalException | CompletionException e) {
      CloseReply reply = CloseReply.in(e);
      if (reply.isForbidden()) {
        forbidden.add(queue);
        return confirms(queue);
      }
      if (reply.isLocked()) {
        // Only a leader refuses a get because of a single active consumer, so the counts are valid.
        return true;
      }
    }
    close(); // which gives back whatever was taken, or still may be
    return false;
  }

  private Method get(String queue) throws IOException {
    RabbitConnection current = connection;
    if (current == null || !current.isOpen()) {
      current = RabbitConnector.open(settings, "empty check");
      connection = current;
    }
    if (channel == null || !channel.isOpen()) {
      channel = current.channel();
    }
    if (queue.equals(WITNESS)) {
      AMQP.Queue.Declare.Builder witness = new AMQP.Queue.Declare.Builder().queue(WITNESS);
      call(channel, witness.durable().arguments(WITNESS_ARGUMENTS).build());
    }
    return call(channel, new AMQP.Basic.Get.Builder().queue(queue).noAck(false).build());
  }

  private static Method call(Channel channel, Method request) throws IOException {
    return channel
        .asyncCompletableRpc(request)
        .orTimeout(ANSWER_WITHIN.toMillis(), TimeUnit.MILLISECONDS)
        .join()
        .getMethod();
  }

  @Override
  public void close() {
    RabbitConnection current = connection;
    if (current != null) {
      current.close();
    }
  }
}
