package dev.turnout.worker.scheduling;

import dev.turnout.common.HeapBudget;
import java.time.Instant;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;

/**
 * Holds claimed jobs that are not due yet. They stay out of the {@link JobScheduler} until then, so
 * that their keys' other jobs run meanwhile. For one thread.
 */
public final class EarlyJobs {
  private static final int MOST_BYTES = 32 << 20;

  /** Within what brokers let one consumer hold. */
  private static final int MOST_JOBS = 10_000;

  private record Entry(ClaimedJob job, Instant due, long arrival) {}

  private final Queue<Entry> entries =
      new PriorityQueue<>(Comparator.comparing(Entry::due).thenComparingLong(Entry::arrival));
  private long arrivals;
  private long bytes;

  public void add(ClaimedJob job, Instant due) {
    entries.add(new Entry(job, due, arrivals++));
    bytes += job.claim.message().sizeBytes();
  }

  public int size() {
    return entries.size();
  }

  public boolean isFull() {
    return entries.size() >= MOST_JOBS || bytes >= HeapBudget.bound(MOST_BYTES);
  }

  /** Passes on the jobs that have fallen due, the earliest first. */
  public void release(Instant now, Consumer<ClaimedJob> next) {
    while (!entries.isEmpty() && !entries.element().due().isAfter(now)) {
      ClaimedJob job = entries.remove().job();
      bytes -= job.claim.message().sizeBytes();
      next.accept(job);
    }
  }

  /** Forgets the jobs that the broker will deliver again. */
  public void dropLost() {
    if (entries.removeIf(entry -> entry.job().claim.isLost())) {
      bytes = entries.stream().mapToLong(entry -> entry.job().claim.message().sizeBytes()).sum();
    }
  }
}
