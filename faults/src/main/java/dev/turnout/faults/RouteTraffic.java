package dev.turnout.faults;

import dev.turnout.faults.HistoryEvent.Origin;
import dev.turnout.faults.HistoryEvent.Side;
import dev.turnout.testkit.TestMessage;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A route's producer and consumers, on one thread. They reach the broker directly, and record all
 * that they do.
 */
final class RouteTraffic implements AutoCloseable {
  static final int KEYS = 100;

  private final RouteQueues queues;
  private final RouteHistory history;
  private final ScheduledExecutorService thread = Executors.newSingleThreadScheduledExecutor();
  private final Set<Side> attended = ConcurrentHashMap.newKeySet();
  private final AtomicInteger burst = new AtomicInteger();
  private volatile boolean producing;
  private volatile boolean held;
  private volatile @Nullable Throwable lastFailure;
  private int next;

  /** Starts with the live sides' consumers, and no producer. */
  RouteTraffic(RouteQueues queues, RouteHistory history, Duration tick, int perTick) {
    this.queues = queues;
    this.history = history;
    attended.addAll(List.of(Side.LEGACY, Side.CANDIDATE));
    ScheduledFuture<?> unused =
        thread.scheduleWithFixedDelay(
            () -> turn(perTick), 0, tick.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void turn(int perTick) {
    int count = burst.getAndSet(0) + (producing ? perTick : 0);
    if (count > 0) {
      put(queues.source, Origin.SOURCE, count);
    }
    for (Side side : Side.values()) {
      if (attended.contains(side)) {
        take(side);
      }
    }
  }

  private List<TestMessage> put(String queue, Origin origin, int count) {
    if (held && origin == Origin.SOURCE) {
      return List.of();
    }
    List<TestMessage> samples =
        IntStream.range(next, next + count)
            .mapToObj(number -> new TestMessage(number, Integer.toString(1000 + number % KEYS)))
            .toList();
    next += count;
    samples.forEach(
        sample ->
            history.add(
                new HistoryEvent.Published(sample, origin, queues.envelopes.sentWith(sample))));
    try {
      queues.envelopes.publish(queue, samples);
    } catch (RuntimeException | AssertionError e) {
      lastFailure = e;
      samples.forEach(sample -> history.add(new HistoryEvent.Unconfirmed(sample)));
    }
    return samples;
  }

  /** Only {@link #between} two turns. */
  void receive(Side side) {
    queues
        .envelopes
        .take(queues.of(side))
        .forEach(got -> history.add(new HistoryEvent.Received(side, got.body(), got.envelope())));
  }

  private void take(Side side) {
    try {
      receive(side);
    } catch (RuntimeException | AssertionError e) {
      lastFailure = e;
    }
  }

  /** Of these clients, which a broker that has just restarted may turn away. */
  @Nullable Throwable lastFailure() {
    return lastFailure;
  }

  /** Runs the work between two turns, and holds the next one back meanwhile. */
  CompletableFuture<Void> between(Runnable work) {
    return CompletableFuture.runAsync(work, thread);
  }

  List<TestMessage> publish(String queue, Origin origin, int count) {
    return CompletableFuture.supplyAsync(() -> put(queue, origin, count), thread).join();
  }

  /** Adds to the next turn, without waiting for it. */
  void burst(int count) {
    burst.addAndGet(count);
  }

  void produce() {
    producing = true;
  }

  void stopProducing() {
    between(
            () -> {
              producing = false;
              burst.set(0);
            })
        .join();
  }

  /** Nothing is published to the source, whoever asks, until {@link #release}. */
  void hold() {
    between(() -> held = true).join();
  }

  void release() {
    held = false;
  }

  void attend(Side side) {
    attended.add(side);
  }

  boolean attends(Side side) {
    return attended.contains(side);
  }

  void leave(Side side) {
    between(
            () -> {
              attended.remove(side);
              queues.envelopes.leave(queues.of(side));
            })
        .join();
  }

  /** Takes what is left on every side. */
  void sweep() {
    between(() -> Stream.of(Side.values()).forEach(this::take)).join();
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
