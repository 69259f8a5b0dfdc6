package dev.turnout.brokers.rabbitmq.client;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Await;
import dev.turnout.common.HeapBudget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Buffers one channel's deliveries, and counts them until they are settled. The prefetch bounds
 * their number. This bounds their bytes, by blocking the connection's reading thread.
 */
public final class DeliveryBuffer {

  private final Deque<RabbitMessage> waiting = new ArrayDeque<>();
  private boolean waitInterrupted;
  private long lastTag;
  private long released;
  private long unsettledBytes;
  private @Nullable BrokerException failure;

  /** Well under the shadow lane's bound, so that large messages' copies still fit in the lane. */
  public static long mostBytes() {
    return HeapBudget.bound(8 << 20);
  }

  synchronized void add(long tag, RabbitMessage message) {
    if (tag != ++lastTag) {
      // An ack covers every earlier tag, so it would remove the message that we never saw.
      fail(new BrokerException("RabbitMQ skipped a delivery."));
    }
    waiting.add(message);
    unsettledBytes += message.sizeBytes();
    if (isFull()) {
      wakeTaker();
      await(Await.FOREVER, () -> !isFull());
    }
  }

  /** Wakes the taker. Called once per socket read, so that its deliveries form one batch. */
  public synchronized void wakeTaker() {
    if (!waiting.isEmpty()) {
      notifyAll();
    }
  }

  /** Ends the taker's wait so that it settles a batch, which the broker may be waiting for. */
  public synchronized void interruptWait() {
    waitInterrupted = true;
    notifyAll();
  }

  /** The next deliveries, whose tags follow those taken before. Empty if none came in time. */
  public synchronized List<RabbitMessage> take(int most, Duration wait) {
    await(wait, () -> !waiting.isEmpty() || waitInterrupted);
    waitInterrupted = false;
    requireAlive();
    List<RabbitMessage> taken = new ArrayList<>();
    while (taken.size() < most && !waiting.isEmpty()) {
      taken.add(waiting.remove());
    }
    return taken;
  }

  public synchronized void release(List<RabbitMessage> settled) {
    released += settled.size();
    for (RabbitMessage message : settled) {
      unsettledBytes -= message.sizeBytes();
    }
    notifyAll();
  }

  public synchronized boolean isFull() {
    return unsettledBytes > mostBytes();
  }

  public synchronized long lastTag() {
    return lastTag;
  }

  /** How many deliveries have arrived and not been released. */
  public synchronized long unsettled() {
    return lastTag - released;
  }

  /** Records a failure. Only the first is kept, and later takes throw it. */
  public synchronized void fail(BrokerException cause) {
    if (failure == null) {
      failure = cause;
    }
    notifyAll();
  }

  public synchronized void requireAlive() {
    if (failure != null) {
      throw failure;
    }
  }

  /** Waits for the condition or a failure. */
  private void await(Duration limit, BooleanSupplier condition) {
    if (!Await.onMonitor(this, limit, () -> condition.getAsBoolean() || failure != null)
        && Thread.currentThread().isInterrupted()) {
      fail(new BrokerException("Reading from RabbitMQ was interrupted."));
    }
  }
}
