package dev.turnout.brokers.sqs.client;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Buffers received messages until they are fetched. On a FIFO queue it holds back a group while an
 * open batch has that group, since SQS does so only until a lease expires. Not thread-safe.
 */
final class ReceiveBuffer {
  private final boolean fifo;
  private final List<VisibilityLease> waiting = new ArrayList<>();
  private final Set<String> openGroups = new HashSet<>();
  private long since;

  ReceiveBuffer(boolean fifo) {
    this.fifo = fifo;
  }

  void add(VisibilityLease lease) {
    if (waiting.isEmpty()) {
      since = System.nanoTime();
    }
    waiting.add(lease);
  }

  int size() {
    return waiting.size();
  }

  /** When the oldest message came, on {@link System#nanoTime}. */
  long since() {
    return since;
  }

  boolean canGive() {
    return waiting.stream().anyMatch(this::isFree);
  }

  List<VisibilityLease> take() {
    List<VisibilityLease> taken = waiting.stream().filter(this::isFree).toList();
    waiting.removeIf(this::isFree);
    if (fifo) {
      taken.forEach(lease -> openGroups.add(lease.message.fifoGroup()));
    }
    return taken;
  }

  /** Ignores FIFO groups. It is for a worker, which keeps each group's order itself. */
  List<VisibilityLease> takeFirst(int most) {
    List<VisibilityLease> first = waiting.subList(0, Math.min(most, waiting.size()));
    List<VisibilityLease> taken = List.copyOf(first);
    first.clear();
    return taken;
  }

  void settled(List<VisibilityLease> batch) {
    if (fifo) {
      batch.forEach(lease -> openGroups.remove(lease.message.fifoGroup()));
    }
  }

  private boolean isFree(VisibilityLease lease) {
    return !fifo || !openGroups.contains(lease.message.fifoGroup());
  }
}
