package dev.turnout.brokers.sqs.client;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
import dev.turnout.common.Await;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import software.amazon.awssdk.services.sqs.model.ReceiveMessageRequest;

/**
 * The messages that a reader has received and not yet deleted. It keeps them hidden, deletes the
 * settled ones until that succeeds, and gives the rest back on closing. Thread-safe.
 */
public final class VisibilityLeases implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(VisibilityLeases.class);
  private static final int MOST_CALLS = 48;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final Duration CLOSING_STEP = Duration.ofSeconds(4);

  final ReceiptHandleCalls receipts;
  final QueueRef queue;
  private final Duration visibility;
  private final boolean expiring;
  private final ExecutorService threads = SqsClients.threads("sqs-lease", MOST_CALLS);
  private final Map<String, VisibilityLease> held = new LinkedHashMap<>();
  private Runnable onRoom = () -> {};
  private long bytes;
  private int unsettled;
  private int calls;
  private long nextSweep = System.nanoTime();
  private long nextExpiry = System.nanoTime();
  private @Nullable BrokerException failure;
  private boolean closing;

  /**
   * @param expiring whether a lease that was not renewed in time is lost. Otherwise its message is
   *     kept, and a second delivery of it is dropped
   */
  public VisibilityLeases(
      ReceiptHandleCalls receipts, QueueRef queue, Duration visibility, boolean expiring) {
    this.expiring = expiring;
    this.receipts = receipts;
    this.queue = queue;
    this.visibility = visibility;
  }

  /** A request for messages that come hidden for as long as these leases assume. */
  public ReceiveMessageRequest.Builder receiving(int most) {
    return SdkMapper.receiving(receipts.url(), most, visibility);
  }

  /** The listener is told of deletions, and is called without this object's lock. */
  synchronized void onRoom(Runnable listener) {
    onRoom = listener;
  }

  synchronized int count() {
    return held.size();
  }

  synchronized long bytes() {
    return bytes;
  }

  synchronized boolean allSettled() {
    return unsettled == 0;
  }

  /** Returns null for a redelivery of a message that is already held, and keeps its new handle. */
  public synchronized @Nullable VisibilityLease add(SqsMessage message, String handle) {
    expire();
    VisibilityLease known = held.get(message.identity());
    if (known != null && known.postponement == null) {
      known.handle = handle;
      return null;
    }
    if (known != null) {
      forget(known);
    }
    VisibilityLease lease = new VisibilityLease(message, handle, visibility);
    held.put(message.identity(), lease);
    bytes += message.sizeBytes();
    unsettled++;
    return lease;
  }

  public synchronized boolean isLost(VisibilityLease lease) {
    expire();
    return lease.lost;
  }

  public synchronized boolean isOpen(VisibilityLease lease) {
    return !isLost(lease) && !lease.settled;
  }

  /** Drops expired leases. A FIFO group goes whole, or its later messages would overtake. */
  private void expire() {
    long now = System.nanoTime();
    if (!expiring || now - nextExpiry < 0) {
      return;
    }
    Function<VisibilityLease, String> unit =
        lease -> SqsQueueNames.isFifo(queue) ? lease.message.fifoGroup() : lease.message.identity();
    List<VisibilityLease> open = held.values().stream().filter(lease -> !lease.settled).toList();
    Set<String> lost =
        open.stream()
            .filter(lease -> now - lease.expires >= 0)
            .map(unit)
            .collect(Collectors.toSet());
    nextExpiry = now + SWEEP_NANOS;
    for (VisibilityLease lease : open) {
      if (lost.contains(unit.apply(lease))) {
        lease.lost = true;
        unsettled--;
        forget(lease);
      }
    }
  }

  private void forget(VisibilityLease lease) {
    if (held.remove(lease.message.identity(), lease)) {
      bytes -= lease.message.sizeBytes();
    }
  }

  /** Deletes those that are neither lost nor settled already. */
  public synchronized void settle(List<VisibilityLease> leases) {
    List<VisibilityLease> open = leases.stream().filter(this::isOpen).toList();
    open.forEach(lease -> lease.settled = true);
    unsettled -= open.size();
    deleteOrPostpone(open.stream().filter(lease -> !lease.busy).toList());
  }

  /** Returns the message to the queue, where it stays hidden for the delay. */
  public synchronized void postpone(VisibilityLease lease, Duration delay) {
    if (isOpen(lease)) {
      lease.postpone(delay);
      settle(List.of(lease));
    }
  }

  /**
   * Waits for the deletions. Another thread must call {@link #startDueCalls} to retry failed ones.
   */
  public synchronized void awaitSettlements(Duration wait) {
    Await.onMonitor(
        this, wait, () -> held.size() == unsettled || (failure != null && failure.needsOperator()));
    if (held.size() != unsettled) {
      throw failure != null
          ? failure
          : new BrokerException(
              "SQS did not delete from " + SqsQueueNames.bare(queue) + " in time.");
    }
  }

  /** Starts the heartbeats and the repeated deletions that are due. Returns at once. */
  public synchronized void startDueCalls() {
    long now = System.nanoTime();
    if (closing || now - nextSweep < 0) {
      return;
    }
    nextSweep = now + SWEEP_NANOS;
    expire();
    List<VisibilityLease> due =
        held.values().stream().filter(l -> !l.busy && now - l.due >= 0).toList();
    deleteOrPostpone(due.stream().filter(lease -> lease.settled).toList());
    hide(due.stream().filter(lease -> !lease.settled).toList(), visibility);
  }

  private void deleteOrPostpone(List<VisibilityLease> settled) {
    start(
        settled.stream().filter(lease -> lease.postponement == null).toList(),
        true,
        receipts::delete);
    settled.stream()
        .filter(lease -> lease.postponement != null)
        .collect(Collectors.groupingBy(lease -> requireNonNull(lease.postponement)))
        .forEach((time, leases) -> hide(leases, time));
  }

  private void hide(List<VisibilityLease> leases, Duration time) {
    start(leases, false, handles -> receipts.hide(handles, time));
  }

  private void start(
      List<VisibilityLease> leases, boolean deletes, Function<List<String>, Set<String>> call) {
    for (List<VisibilityLease> entries : BatchPacker.pack(leases)) {
      entries.forEach(lease -> lease.busy = true);
      List<String> handles = entries.stream().map(lease -> lease.handle).toList();
      boolean last = entries.get(0).settled;
      long since = System.nanoTime();
      calls++;
      threads.execute(
          () -> {
            Set<String> failed;
            try {
              failed = call.apply(handles);
              recordOutcome(deletes, null);
            } catch (RuntimeException e) {
              // A deleted queue's messages are gone with it.
              failed = SqsErrors.isMissing(e) ? Set.of() : Set.copyOf(handles);
              recordOutcome(deletes, e);
            }
            finish(entries, handles, failed, last, since).run();
          });
    }
  }

  /** Records a call's outcome, and logs only the first of consecutive failures. */
  private synchronized void recordOutcome(boolean deletes, @Nullable RuntimeException cause) {
    String action = deletes ? "DeleteMessage" : "ChangeMessageVisibility";
    BrokerException latest = cause == null ? null : SqsErrors.of(action, queue, cause);
    if (latest != null && failure == null && !closing) {
      LOG.warn("{} Trying again.", latest.getMessage());
    }
    failure = latest;
  }

  private synchronized Runnable finish(
      List<VisibilityLease> entries,
      List<String> handles,
      Set<String> failed,
      boolean last,
      long since) {
    long now = System.nanoTime();
    for (int i = 0; i < entries.size(); i++) {
      VisibilityLease lease = entries.get(i);
      lease.busy = false;
      if (failed.contains(handles.get(i))) {
        lease.due = now + RETRY_NANOS;
      } else if (last && lease.handle.equals(handles.get(i))) {
        forget(lease);
      } else if (lease.settled) {
        lease.due = now;
      } else {
        lease.renewed(since, visibility);
      }
    }
    calls--;
    notifyAll();
    return onRoom;
  }

  @Override
  public synchronized void close() {
    closing = true;
    // Wait first, since a heartbeat that finished after the release would hide its messages again.
    awaitCalls();
    deleteOrPostpone(held.values().stream().filter(lease -> lease.settled).toList());
    hide(held.values().stream().filter(lease -> !lease.settled).toList(), Duration.ZERO);
    awaitCalls();
    threads.shutdownNow();
  }

  private void awaitCalls() {
    Await.onMonitor(this, CLOSING_STEP, () -> calls == 0);
  }
}
