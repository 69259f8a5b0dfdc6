package dev.turnout.brokers.sqs;

import static java.util.Objects.requireNonNull;

import dev.turnout.brokers.BrokerException;
import dev.turnout.brokers.QueueRef;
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

/**
 * The messages that a reader has received and not yet deleted. It keeps them hidden, deletes the
 * settled ones until that succeeds, and gives the rest back on closing. Thread-safe.
 */
final class Leases implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Leases.class);
  private static final int MOST_CALLS = 48;
  private static final long RETRY_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long SWEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);
  private static final Duration CLOSING_STEP = Duration.ofSeconds(4);

  private final Receipts receipts;
  private final QueueRef queue;
  private final Duration visibility;
  private final boolean expiring;
  private final ExecutorService threads = Clients.threads("sqs-lease", MOST_CALLS);
  private final Map<String, Lease> held = new LinkedHashMap<>();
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
  Leases(Receipts receipts, QueueRef queue, Duration visibility, boolean expiring) {
    this.expiring = expiring;
    this.receipts = receipts;
    this.queue = queue;
    this.visibility = visibility;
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
  synchronized @Nullable Lease add(SqsMessage message, String handle) {
    expire();
    Lease known = held.get(message.identity());
    if (known != null && known.postponement == null) {
      known.handle = handle;
      return null;
    }
    if (known != null) {
      forget(known);
    }
    Lease lease = new Lease(message, handle, visibility);
    held.put(message.identity(), lease);
    bytes += message.sizeBytes();
    unsettled++;
    return lease;
  }

  synchronized boolean isLost(Lease lease) {
    expire();
    return lease.lost;
  }

  synchronized boolean isOpen(Lease lease) {
    return !isLost(lease) && !lease.settled;
  }

  /** Drops expired leases. A FIFO group goes whole, or its later messages would overtake. */
  private void expire() {
    long now = System.nanoTime();
    if (!expiring || now - nextExpiry < 0) {
      return;
    }
    Function<Lease, String> unit =
        lease -> QueueNames.isFifo(queue) ? lease.message.fifoGroup() : lease.message.identity();
    List<Lease> open = held.values().stream().filter(lease -> !lease.settled).toList();
    Set<String> lost =
        open.stream()
            .filter(lease -> now - lease.expires >= 0)
            .map(unit)
            .collect(Collectors.toSet());
    nextExpiry = now + SWEEP_NANOS;
    for (Lease lease : open) {
      if (lost.contains(unit.apply(lease))) {
        lease.lost = true;
        unsettled--;
        forget(lease);
      }
    }
  }

  private void forget(Lease lease) {
    if (held.remove(lease.message.identity(), lease)) {
      bytes -= lease.message.sizeBytes();
    }
  }

  /** Deletes those that are neither lost nor settled already. */
  synchronized void settle(List<Lease> leases) {
    List<Lease> open = leases.stream().filter(this::isOpen).toList();
    open.forEach(lease -> lease.settled = true);
    unsettled -= open.size();
    conclude(open.stream().filter(lease -> !lease.busy).toList());
  }

  /** Returns the message to the queue, where it stays hidden for the delay. */
  synchronized void postpone(Lease lease, Duration delay) {
    if (isOpen(lease)) {
      lease.postpone(delay);
      settle(List.of(lease));
    }
  }

  /** Waits for the deletions. Another thread must call {@link #keepUp} to retry failed ones. */
  synchronized void awaitSettlements(Duration wait) {
    Monitors.waitUntil(
        this,
        () -> held.size() == unsettled || (failure != null && failure.needsOperator()),
        wait.toNanos());
    if (held.size() != unsettled) {
      throw failure != null
          ? failure
          : new BrokerException("SQS did not delete from " + QueueNames.bare(queue) + " in time.");
    }
  }

  /** Starts the heartbeats and the repeated deletions that are due. Returns at once. */
  synchronized void keepUp() {
    long now = System.nanoTime();
    if (closing || now - nextSweep < 0) {
      return;
    }
    nextSweep = now + SWEEP_NANOS;
    expire();
    List<Lease> due = held.values().stream().filter(l -> !l.busy && now - l.due >= 0).toList();
    conclude(due.stream().filter(lease -> lease.settled).toList());
    hide(due.stream().filter(lease -> !lease.settled).toList(), visibility);
  }

  private void conclude(List<Lease> settled) {
    start(
        settled.stream().filter(lease -> lease.postponement == null).toList(),
        true,
        receipts::delete);
    settled.stream()
        .filter(lease -> lease.postponement != null)
        .collect(Collectors.groupingBy(lease -> requireNonNull(lease.postponement)))
        .forEach((time, leases) -> hide(leases, time));
  }

  private void hide(List<Lease> leases, Duration time) {
    start(leases, false, handles -> receipts.hide(handles, time));
  }

  private void start(
      List<Lease> leases, boolean deletes, Function<List<String>, Set<String>> call) {
    for (List<Lease> entries : Packer.pack(leases)) {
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
              note(deletes, null);
            } catch (RuntimeException e) {
              // A deleted queue's messages are gone with it.
              failed = Faults.isMissing(e) ? Set.of() : Set.copyOf(handles);
              note(deletes, e);
            }
            finish(entries, handles, failed, last, since).run();
          });
    }
  }

  /** Records a call's outcome, and logs only the first of consecutive failures. */
  private synchronized void note(boolean deletes, @Nullable RuntimeException cause) {
    String action = deletes ? "DeleteMessage" : "ChangeMessageVisibility";
    BrokerException latest = cause == null ? null : Faults.of(action, queue, cause);
    if (latest != null && failure == null && !closing) {
      LOG.warn("{} Trying again.", latest.getMessage());
    }
    failure = latest;
  }

  private synchronized Runnable finish(
      List<Lease> entries, List<String> handles, Set<String> failed, boolean last, long since) {
    long now = System.nanoTime();
    for (int i = 0; i < entries.size(); i++) {
      Lease lease = entries.get(i);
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
    conclude(held.values().stream().filter(lease -> lease.settled).toList());
    hide(held.values().stream().filter(lease -> !lease.settled).toList(), Duration.ZERO);
    awaitCalls();
    threads.shutdownNow();
  }

  private void awaitCalls() {
    Monitors.waitUntil(this, () -> calls == 0, CLOSING_STEP.toNanos());
  }
}
