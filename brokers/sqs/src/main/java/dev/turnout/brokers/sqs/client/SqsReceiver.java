package dev.turnout.brokers.sqs.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.intake.WorkerSpec;
import dev.turnout.common.Await;
import dev.turnout.common.HeapBudget;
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
public final class SqsReceiver implements AutoCloseable {
  private static final int LONG_POLL_SECONDS = 20;

  /** While messages flow, polls are short, so that stopping can wait for them. */
  private static final int SHORT_POLL_SECONDS = 1;

  static final Duration CALL_LIMIT = Duration.ofSeconds(LONG_POLL_SECONDS + 10);
  private static final Duration STOP_WAIT = Duration.ofSeconds(4);
  private static final long PAUSE_AFTER_FAILURE_NANOS = TimeUnit.SECONDS.toNanos(1);

  private static final int MOST_CALLS = 32;

  /** Each destination's last send of a batch is part empty, so large batches cost fewer calls. */
  private static final int FULL_BATCH = 100;

  private static final long LINGER_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final SqsClient client;
  private final QueueRef queue;
  private final ReceiveMessageRequest request;
  private final VisibilityLeases leases;
  private final ReadAhead readAhead;
  private final ReceiveFailures failures;
  private final ReceiveBuffer buffer;
  private final ExecutorService threads = SqsClients.threads("sqs-receive", MOST_CALLS);

  private final int mostCalls = SqsClients.concurrentCalls(MOST_CALLS);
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
  public record ReadAhead(int mostWaiting, int mostHeld, long mostBytes, boolean longPolls) {
    private static final int MOST_BYTES = 16 << 20;

    public static ReadAhead routing() {
      return new ReadAhead(500, 2000, HeapBudget.bound(MOST_BYTES), true);
    }

    public static ReadAhead reclaiming() {
      return new ReadAhead(500, 2000, HeapBudget.bound(MOST_BYTES), false);
    }

    public static ReadAhead of(WorkerSpec worker) {
      return new ReadAhead(
          worker.concurrency(), worker.capacity() + worker.concurrency(), 4L * MOST_BYTES, false);
    }

    int perCall() {
      return Math.min(BatchPacker.MOST_ENTRIES, mostWaiting);
    }
  }

  public SqsReceiver(VisibilityLeases leases, ReadAhead readAhead, ReceiveFailures failures) {
    this.failures = failures;
    this.readAhead = readAhead;
    this.client = leases.receipts.client();
    this.queue = leases.queue;
    this.leases = leases;
    buffer = new ReceiveBuffer(SqsQueueNames.isFifo(queue));
    request = leases.receiving(readAhead.perCall()).build();
    leases.onRoom(this::startReceives);
  }

  /** Resumes receiving. Empty when nothing is ready within the wait. */
  public synchronized List<VisibilityLease> take(Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    awaitAny(wait);
    long lingerEnd = buffer.since() + LINGER_NANOS;
    long now = System.nanoTime();
    Duration linger = Duration.ofNanos(Math.min(lingerEnd - now, deadline - now));
    Await.onMonitor(this, linger, this::isComplete);
    if (!isComplete() && System.nanoTime() - lingerEnd < 0) {
      return List.of();
    }
    List<VisibilityLease> taken = buffer.take();
    startReceives();
    return taken;
  }

  /** Like {@link #take}, without waiting for a batch to fill. */
  public synchronized List<VisibilityLease> claim(int most, Duration wait) {
    awaitAny(wait);
    List<VisibilityLease> taken = buffer.takeFirst(most);
    startReceives();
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
    startReceives();
    Await.onMonitor(this, wait, () -> buffer.canGive() || isBroken());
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
    return buffer.size() >= FULL_BATCH || !backlog || calls == 0 || stopped;
  }

  public synchronized void settled(List<VisibilityLease> batch) {
    buffer.settled(batch);
  }

  /** Starts no more receives. Running ones finish, since SQS may deliver to an abandoned one. */
  public synchronized void hold() {
    holding = true;
  }

  public synchronized void stop() {
    if (!stopped) {
      stopped = true;
      Await.onMonitor(this, STOP_WAIT, () -> shortCalls == 0);
    }
  }

  /** Starts the receives that there is room for, and wakes whoever waits. */
  synchronized void startReceives() {
    while (!holding && !stopped && failure == null && calls < wantedCalls && hasRoom()) {
      boolean brief = !readAhead.longPolls() || !idle || calls > 0 || leases.count() > 0;
      calls++;
      shortCalls += brief ? 1 : 0;
      threads.execute(() -> receive(brief));
    }
    notifyAll();
  }

  private boolean hasRoom() {
    int coming = (calls + 1) * readAhead.perCall();
    return buffer.size() + coming <= readAhead.mostWaiting()
        && leases.count() + coming <= readAhead.mostHeld()
        && fits((calls + 1) * lastReplyBytes);
  }

  private boolean fits(long bytes) {
    return leases.bytes() + bytes <= readAhead.mostBytes() || (leases.count() == 0 && calls == 0);
  }

  private void receive(boolean brief) {
    AtomicLong admitted = new AtomicLong();
    List<ReceivedMessage> deliveries = List.of();
    BrokerException failed = null;
    try {
      ReceiveMessageRequest poll =
          request.toBuilder()
              .maxNumberOfMessages(failures.allow(readAhead.perCall()))
              .waitTimeSeconds(brief ? SHORT_POLL_SECONDS : LONG_POLL_SECONDS)
              .overrideConfiguration(
                  call ->
                      call.apiCallTimeout(CALL_LIMIT)
                          .putExecutionAttribute(
                              ResponseSizeGate.GATE, bytes -> admit(bytes, admitted)))
              .build();
      deliveries = SdkMapper.deliveries(client.receiveMessage(poll));
      if (!deliveries.isEmpty()) {
        failures.received();
      }
    } catch (BrokerException e) {
      failed = e;
    } catch (RuntimeException e) {
      failed = SqsErrors.of("ReceiveMessage", queue, e);
      failures.failed(failed, SqsErrors.isAboutKey(e));
    } finally {
      finish(brief, admitted.get(), deliveries, failed);
    }
  }

  /** Waits for room for a response. That blocks only when messages have suddenly grown. */
  private synchronized void admit(long bytes, AtomicLong admitted) {
    bytesBeingRead -= admitted.getAndSet(0);
    lastReplyBytes = bytes;
    Await.onMonitor(
        this,
        Await.FOREVER,
        () -> {
          long taken = leases.bytes() + bytesBeingRead;
          return closed || taken == 0 || taken + bytes <= readAhead.mostBytes();
        });
    if (Thread.currentThread().isInterrupted()) {
      throw new BrokerException("there was no room for the reply in time");
    }
    bytesBeingRead += bytes;
    admitted.set(bytes);
  }

  private synchronized void finish(
      boolean brief,
      long admitted,
      List<ReceivedMessage> deliveries,
      @Nullable BrokerException failed) {
    calls--;
    shortCalls -= brief ? 1 : 0;
    bytesBeingRead -= admitted;
    for (ReceivedMessage delivery : deliveries) {
      VisibilityLease lease = closed ? null : leases.add(delivery.message(), delivery.handle());
      if (lease != null) {
        buffer.add(lease);
      }
    }
    if (failed != null) {
      failure = failed;
      failedAt = System.nanoTime();
    }
    idle = deliveries.isEmpty();
    backlog = deliveries.size() == readAhead.perCall();
    // One more call for each full reply doubles the rate with every round trip.
    int wanted = idle ? wantedCalls / 2 : wantedCalls + (backlog ? 1 : -1);
    wantedCalls = Math.max(1, Math.min(mostCalls, wanted));
    startReceives();
  }

  @Override
  public synchronized void close() {
    stop();
    closed = true;
    threads.shutdown();
    notifyAll();
  }
}
