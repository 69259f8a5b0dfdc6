package dev.turnout.brokers.rabbitmq.client;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.rabbitmq.RabbitSettings;
import dev.turnout.brokers.rabbitmq.internal.RabbitConnector;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Consumes a queue for a caller that acknowledges one by one, in any order. When the caller holds
 * the whole prefetch this subscribes again, since a quorum queue cannot raise it. One thread calls
 * it. After a {@link BrokerException} it may only be closed.
 */
public final class SingleAckConsumer implements AutoCloseable {
  private static final Duration CANCEL_WITHIN = Duration.ofSeconds(2);

  private final String queue;
  private final int prefetch;

  private final DeliveryBuffer buffer = new DeliveryBuffer();
  private final Set<Long> redelivered = ConcurrentHashMap.newKeySet();
  private final RabbitConnection connection;
  private final Channel channel;
  private Subscription subscription;
  private @Nullable Subscription previous;
  private boolean renews;
  private long takenTag;

  /** The last tag of earlier subscriptions. The next field counts unacknowledged later ones. */
  private long earlierTag;

  private int kept;
  private volatile boolean alive = true;

  public record Item(long tag, RabbitMessage message, boolean redelivered) {}

  public SingleAckConsumer(
      RabbitSettings settings, String purpose, String queue, int prefetch, boolean renews) {
    this.queue = queue;
    this.prefetch = prefetch;
    this.renews = renews;
    connection = RabbitConnector.open(settings, purpose);
    connection.frameHandler().whenCaughtUp(buffer::wakeTaker);
    try {
      channel = connection.channel();
      channel.addShutdownListener(this::fail);
      subscription = subscribe();
    } catch (IOException | ShutdownSignalException e) {
      connection.close();
      throw fail(e);
    }
  }

  /** False once the broker has taken back what was not acknowledged. Any thread may ask. */
  public boolean isAlive() {
    return alive;
  }

  public void requireAlive() {
    buffer.requireAlive();
  }

  public List<Item> take(int most, Duration wait) {
    // With the whole prefetch held, no delivery is in flight for the cancel to requeue.
    if (renews && kept == prefetch) {
      try {
        previous = subscription;
        subscription = subscribe(); // first, so that the queue is never without a consumer
        previous.cancel();
      } catch (IOException | ShutdownSignalException e) {
        throw fail(e);
      }
      earlierTag = takenTag;
      kept = 0;
    }
    List<RabbitMessage> messages = buffer.take(most, wait);
    buffer.release(messages);
    kept += messages.size();
    return messages.stream()
        .map(message -> new Item(++takenTag, message, redelivered.remove(takenTag)))
        .toList();
  }

  public void acknowledge(Item item) {
    try {
      channel.basicAck(item.tag(), /* multiple= */ false);
    } catch (IOException | ShutdownSignalException e) {
      throw fail(e);
    }
    kept -= item.tag() > earlierTag ? 1 : 0;
  }

  /** Ends the subscription, and gives what had arrived and was not taken. */
  public List<Item> stop() {
    List<Item> rest = new ArrayList<>();
    renews = false;
    long deadline = System.nanoTime() + CANCEL_WITHIN.toNanos();
    boolean ended = false;
    while (!ended && System.nanoTime() - deadline < 0) {
      try {
        // A channel allows one request at a time, and the last reply may be behind deliveries.
        if (previous == null || previous.hasEnded()) {
          subscription.cancel();
        }
      } catch (IOException | ShutdownSignalException e) {
        throw fail(e);
      }
      ended = subscription.hasEnded();
      rest.addAll(take(Integer.MAX_VALUE, Duration.ofMillis(5)));
    }
    return rest;
  }

  private Subscription subscribe() throws IOException {
    Subscription.ConsumeOptions options =
        new Subscription.ConsumeOptions(queue, 0, UnaryOperator.identity(), redelivered::add);
    return Subscription.start(channel, options, prefetch, connection.frameHandler(), buffer);
  }

  private BrokerException fail(Throwable cause) {
    alive = false;
    BrokerException failure = RabbitErrors.during("read queue " + queue, cause);
    buffer.fail(failure);
    return failure;
  }

  @Override
  public void close() {
    alive = false;
    buffer.fail(new BrokerException("Queue " + queue + " is no longer being read."));
    connection.close();
  }
}
