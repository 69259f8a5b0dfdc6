package dev.turnout.brokers.sqs;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Buffers received messages until they are fetched. On a FIFO queue it holds back a group while an
 * open batch has that group, since SQS does so only until a lease expires. Not thread-safe.
 */
final class Inbox {
  private final boolean fifo;
  private final List<Lease> waiting = new ArrayList<>();
  private final Set<String> openGroups = new HashSet<>();
  private long since;

  Inbox(boolean fifo) {
    this.fifo = fifo;
  }

  void add(Lease lease) {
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

  List<Lease> take() {
    List<Lease> taken = waiting.stream().filter(this::isFree).toList();
    waiting.removeIf(this::isFree);
    if (fifo) {
      taken.forEach(lease -> openGroups.add(lease.message.fifoGroup()));
    }
    return taken;
  }

  /** Ignores FIFO groups. It is for a worker, which keeps each group's order itself. */
  List<Lease> takeFirst(int most) {
    List<Lease> first = waiting.subList(0, Math.min(most, waiting.size()));
    List<Lease> taken = List.copyOf(first);
    first.clear();
    return taken;
  }

  void settled(List<Lease> batch) {
    if (fifo) {
      batch.forEach(lease -> openGroups.remove(lease.message.fifoGroup()));
    }
  }

  private boolean isFree(Lease lease) {
    return !fifo || !openGroups.contains(lease.message.fifoGroup());
  }
}
