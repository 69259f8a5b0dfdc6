package dev.turnout.worker.scheduling;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.turnout.common.HeapBudget;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which claimed job runs next. Each key's jobs form a lane, and only the first in a lane is
 * ever ready, running, delayed or being settled. For one thread, and without I/O.
 */
public final class JobScheduler {
  private static final int MOST_BYTES = 64 << 20;

  private final int concurrency;
  private final int capacity;
  private final Duration lease;
  private final Map<String, List<ClaimedJob>> lanes = new HashMap<>();
  private final Deque<ClaimedJob> ready = new ArrayDeque<>();
  private final Queue<ClaimedJob> delayed =
      new PriorityQueue<>((one, other) -> Long.signum(one.dueNanos - other.dueNanos));
  private final List<ClaimedJob> suspects = new ArrayList<>();
  private final Set<ClaimedJob> running = new HashSet<>();
  private final IntSupplier overdue;
  private @Nullable ClaimedJob alone;
  private int held;
  private long bytes;

  /**
   * @param overdue how many running jobs have timed out. They may never end, so none waits for them
   */
  public JobScheduler(int concurrency, int capacity, Duration lease, IntSupplier overdue) {
    this.overdue = overdue;
    this.lease = lease;
    this.concurrency = concurrency;
    this.capacity = capacity;
  }

  /** How many more jobs to claim: only as many as could start at once. */
  public int room() {
    if (bytes >= HeapBudget.bound(MOST_BYTES) || runsAlone() || !suspects.isEmpty()) {
      return 0;
    }
    return Math.max(0, Math.min(concurrency - running.size() - ready.size(), capacity - held));
  }

  public int running() {
    return running.size();
  }

  public int waiting() {
    return held - running.size();
  }

  public void add(ClaimedJob job) {
    held++;
    bytes += job.claim.message().sizeBytes();
    if (job.key != null) {
      List<ClaimedJob> lane = lanes.computeIfAbsent(job.key, key -> new ArrayList<>(2));
      lane.add(placeOf(job, lane), job);
      if (lane.size() > 1) {
        return;
      }
    }
    makeReady(job);
  }

  private void makeReady(ClaimedJob job) {
    (job.suspect ? suspects : ready).add(job);
  }

  /** A job joins the end of its lane, but a redelivery takes the place of its lost claim. */
  private static int placeOf(ClaimedJob job, List<ClaimedJob> lane) {
    for (int i = 0; job.claim.attempt() > 1 && i < lane.size(); i++) {
      if (lane.get(i).claim.isLost() && lane.get(i).isCopyOf(job)) {
        return i + 1;
      }
    }
    return lane.size();
  }

  /** The next job to run, which counts as running until {@link #stopped}. */
  public @Nullable ClaimedJob start(long nanos) {
    while (!delayed.isEmpty() && nanos - delayed.element().dueNanos >= 0) {
      makeReady(delayed.remove());
    }
    for (ClaimedJob job = next(); job != null; job = next()) {
      if (job.claim.start()) {
        running.add(job);
        alone = job.suspect ? job : null;
        job.suspect = false;
        return job;
      }
      if (isAwaited(job, nanos)) {
        job.dueNanos = requireNonNull(job.awaitedUntil);
        delayed.add(job);
      } else {
        remove(job);
      }
    }
    return null;
  }

  /** Jobs suspected of a crash run first and alone, once all other jobs have ended. */
  private @Nullable ClaimedJob next() {
    if (runsAlone() || running.size() >= concurrency) {
      return null;
    }
    if (suspects.isEmpty()) {
      return ready.poll();
    }
    return isBusy() ? null : suspects.remove(ThreadLocalRandom.current().nextInt(suspects.size()));
  }

  /**
   * Whether a job whose claim was lost must keep its place. Its key's later jobs may still be
   * claimed and would overtake it. They wait one lease at most, since another worker may get it.
   */
  private boolean isAwaited(ClaimedJob lost, long nanos) {
    boolean followed = false;
    for (ClaimedJob job :
        lost.key == null ? List.<ClaimedJob>of() : requireNonNull(lanes.get(lost.key))) {
      if (job == lost || job.claim.isLost()) {
        job.awaitedUntil = requireNonNullElse(job.awaitedUntil, nanos + lease.toNanos());
      } else if (job.isCopyOf(lost)) {
        return false;
      } else {
        followed = true;
      }
    }
    return followed && nanos - requireNonNull(lost.awaitedUntil) < 0;
  }

  private boolean runsAlone() {
    return alone != null && running.contains(alone) && isBusy();
  }

  private boolean isBusy() {
    return running.size() > overdue.getAsInt();
  }

  public List<ClaimedJob> runningJobs() {
    return List.copyOf(running);
  }

  public void stopped(ClaimedJob job) {
    running.remove(job);
  }

  /** Keeps the job first in its lane, without a thread, until it is due. */
  public void delay(ClaimedJob job, long dueNanos) {
    job.claim.endAttempt();
    job.dueNanos = dueNanos;
    delayed.add(job);
  }

  /** Forgets a lane's first job, and makes the next one ready. */
  public void remove(ClaimedJob job) {
    held--;
    bytes -= job.claim.message().sizeBytes();
    if (job.key != null) {
      List<ClaimedJob> lane = requireNonNull(lanes.get(job.key));
      lane.remove(0);
      if (lane.isEmpty()) {
        lanes.remove(job.key);
      } else {
        makeReady(lane.get(0));
      }
    }
  }

  /** Ends the delay of jobs with lost claims, so {@link #start} can get to the jobs behind them. */
  public void wakeLost() {
    for (ClaimedJob job : List.copyOf(delayed)) {
      if (job.claim.isLost()) {
        delayed.remove(job);
        makeReady(job);
      }
    }
  }
}
