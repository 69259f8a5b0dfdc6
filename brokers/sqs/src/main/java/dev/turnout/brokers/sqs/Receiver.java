package dev.turnout.brokers.sqs;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.Heap;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.WorkerSpec;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

/**
 * Receives from one queue into a buffer. It runs as many calls at once as the queue can fill, down
 * to one long poll when the queue is idle. Thread-safe.
 */
final class Receiver implements AutoCloseable {
  private static final int LONG_POLL_SECONDS = 20;

  /** While messages flow, polls are short, so that stopping can wait for them. */
  private static final int SHORT_POLL_SECONDS = 1;

  static final Duration CALL_LIMIT = Duration.ofSeconds(LONG_POLL_SECONDS + 10);
  private static final long STOP_NANOS = TimeUnit.SECONDS.toNanos(4);
  private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final int MOST_CALLS = 32;

  /** Each destination's last send of a batch is part empty, so large batches cost fewer calls. */
  private static final int FULL_BATCH = 100;

  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final SqsClient client;
  private final QueueRef queue;
  private final ReceiveMessageRequest request;
  private final Leases leases;
  private final Appetite appetite;
  private final Inbox inbox;
  private final ExecutorService threads = Clients.threads("sqs-receive", MOST_CALLS);

  private final int mostCalls = Clients.atOnce(MOST_CALLS);
  private int wantedCalls = 1;
  private int calls;
  private int shortCalls;
  private long bytesBeingRead;
  private long lastReplyBytes;
  private boolean idle;
  private boolean backlog;
  private boolean holding = true;
  private boolean stopped;
  private boolean closed;
  private @Nullable BrokerException failure;
  private long failedAt;

  /**
   * How much a reader may receive ahead of its caller.
   *
   * @param longPolls false for a short-lived reader, because SQS hands messages even to an
   *     abandoned long poll, and they then stay hidden
   */
  record Appetite(int mostWaiting, int mostHeld, long mostBytes, boolean longPolls) {
    private static final int MOST_BYTES = 16 << 20;

    static Appetite routing() {
      return new Appetite(500, 2000, Heap.bound(MOST_BYTES), true);
    }

    static Appetite reclaiming() {
      return new Appetite(500, 2000, Heap.bound(MOST_BYTES), false);
    }

    static Appetite of(WorkerSpec worker) {
      return new Appetite(
          worker.concurrency(), worker.capacity() + worker.concurrency(), 4L * MOST_BYTES, false);
    }

    int perCall() {
      return Math.min(Packer.MOST_ENTRIES, mostWaiting);
    }
  }

  Receiver(
      SqsClient client,
      QueueRef queue,
      String url,
      Duration visibility,
      Leases leases,
      Appetite appetite) {
    this.appetite = appetite;
    this.client = client;
    this.queue = queue;
    this.leases = leases;
    inbox = new Inbox(QueueNames.isFifo(queue));
    request = Wire.receiving(url, appetite.perCall(), visibility).build();
  }

  /** Resumes receiving. Empty when nothing is ready within the wait. */
  synchronized List<Lease> take(Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    awaitAny(wait);
    long lingerEnd = inbox.since() + LINGER_NANOS;
    long now = System.nanoTime();
    Monitors.waitUntil(this, this::isComplete, Math.min(lingerEnd - now, deadline - now));
    if (!isComplete() && System.nanoTime() - lingerEnd < 0) {
      return List.of();
    }
    List<Lease> taken = inbox.take();
    proceed();
    return taken;
  }

  /** Like {@link #take}, without waiting for a batch to fill. */
  synchronized List<Lease> claim(int most, Duration wait) {
    awaitAny(wait);
    List<Lease> taken = inbox.takeFirst(most);
    proceed();
    return taken;
  }

  private void awaitAny(Duration wait) {
    holding = false;
    if (failure != null
        && !leases.allSettled()
        && System.nanoTime() - failedAt > PAUSE_AFTER_FAILURE_NANOS) {
      // Try again instead, since failing would requeue the open batches and cost each a receive.
      failure = null;
    }
    proceed();
    Monitors.waitUntil(this, () -> inbox.canGive() || isBroken(), wait.toNanos());
    if (isBroken()) {
      BrokerException cause = requireNonNull(failure);
      failure = null;
      holding = true;
      throw cause;
    }
  }

  private boolean isBroken() {
    return failure != null && !stopped && leases.allSettled();
  }

  /** Whether waiting for more would gain nothing. */
  private boolean isComplete() {
    return inbox.size() >= FULL_BATCH || !backlog || calls == 0 || stopped;
  }

  synchronized void settled(List<Lease> batch) {
    inbox.settled(batch);
  }

  /** Starts no more receives. Running ones finish, since SQS may deliver to an abandoned one. */
  synchronized void hold() {
    holding = true;
  }

  synchronized void stop() {
    if (!stopped) {
      stopped = true;
      Monitors.waitUntil(this, () -> shortCalls == 0, STOP_NANOS);
    }
  }

  /** Starts the receives that there is room for, and wakes whoever waits. */
  synchronized void proceed() {
    while (!holding && !stopped && failure == null && calls < wantedCalls && hasRoom()) {
      boolean brief = !appetite.longPolls() || !idle || calls > 0 || leases.count() > 0;
      calls++;
      shortCalls += brief ? 1 : 0;
      threads.execute(() -> receive(brief));
    }
    notifyAll();
  }

  private boolean hasRoom() {
    int coming = (calls + 1) * appetite.perCall();
    return inbox.size() + coming <= appetite.mostWaiting()
        && leases.count() + coming <= appetite.mostHeld()
        && fits((calls + 1) * lastReplyBytes);
  }

  private boolean fits(long bytes) {
    return leases.bytes() + bytes <= appetite.mostBytes() || (leases.count() == 0 && calls == 0);
  }

  private void receive(boolean brief) {
    AtomicLong admitted = new AtomicLong();
    List<Delivery> deliveries = List.of();
    BrokerException failed = null;
    try {
      ReceiveMessageRequest poll =
          request.toBuilder()
              .waitTimeSeconds(brief ? SHORT_POLL_SECONDS : LONG_POLL_SECONDS)
              .overrideConfiguration(
                  call ->
                      call.apiCallTimeout(CALL_LIMIT)
                          .putExecutionAttribute(Admission.GATE, bytes -> admit(bytes, admitted)))
              .build();
      deliveries = Wire.deliveries(client.receiveMessage(poll));
    } catch (RuntimeException e) {
      failed = Faults.of("ReceiveMessage", queue, e);
    } finally {
      finish(brief, admitted.get(), deliveries, failed);
    }
  }

  /** Waits for room for a response. That blocks only when messages have suddenly grown. */
  private synchronized void admit(long bytes, AtomicLong admitted) {
    bytesBeingRead -= admitted.getAndSet(0);
    lastReplyBytes = bytes;
    Monitors.waitUntil(
        this,
        () -> {
          long taken = leases.bytes() + bytesBeingRead;
          return closed || taken == 0 || taken + bytes <= appetite.mostBytes();
        },
        Long.MAX_VALUE / 2);
    if (Thread.currentThread().isInterrupted()) {
      throw new BrokerException("there was no room for the reply in time");
    }
    bytesBeingRead += bytes;
    admitted.set(bytes);
  }

  private synchronized void finish(
      boolean brief, long admitted, List<Delivery> deliveries, @Nullable BrokerException failed) {
    calls--;
    shortCalls -= brief ? 1 : 0;
    bytesBeingRead -= admitted;
    for (Delivery delivery : deliveries) {
      Lease lease = closed ? null : leases.add(delivery.message(), delivery.handle());
      if (lease != null) {
        inbox.add(lease);
      }
    }
    if (failed != null) {
      failure = failed;
      failedAt = System.nanoTime();
    }
    idle = deliveries.isEmpty();
    backlog = deliveries.size() == appetite.perCall();
    // One more call for each full reply doubles the rate with every round trip.
    int wanted = idle ? wantedCalls / 2 : wantedCalls + (backlog ? 1 : -1);
    wantedCalls = Math.max(1, Math.min(mostCalls, wanted));
    proceed();
  }

  @Override
  public synchronized void close() {
    stop();
    closed = true;
    threads.shutdown();
    notifyAll();
  }
}
