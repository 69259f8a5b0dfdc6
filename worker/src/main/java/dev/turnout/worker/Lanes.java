package dev.turnout.worker;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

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
final class Lanes {
  private static final long MOST_BYTES = 64L << 20;

  private final int concurrency;
  private final int capacity;
  private final Duration lease;
  private final Map<String, List<Held>> lanes = new HashMap<>();
  private final Deque<Held> ready = new ArrayDeque<>();
  private final Queue<Held> resting =
      new PriorityQueue<>((one, other) -> Long.signum(one.dueNanos - other.dueNanos));
  private final List<Held> suspects = new ArrayList<>();
  private final Set<Held> running = new HashSet<>();
  private final IntSupplier overdue;
  private @Nullable Held alone;
  private int held;
  private long bytes;

  /**
   * @param overdue how many running jobs have timed out. They may never end, so none waits for them
   */
  Lanes(int concurrency, int capacity, Duration lease, IntSupplier overdue) {
    this.overdue = overdue;
    this.lease = lease;
    this.concurrency = concurrency;
    this.capacity = capacity;
  }

  /** How many more jobs to claim: only as many as could start at once. */
  int room() {
    if (bytes >= MOST_BYTES || runsAlone() || !suspects.isEmpty()) {
      return 0;
    }
    return Math.max(0, Math.min(concurrency - running.size() - ready.size(), capacity - held));
  }

  int running() {
    return running.size();
  }

  int waiting() {
    return held - running.size();
  }

  void add(Held job) {
    held++;
    bytes += job.claim.message().sizeBytes();
    if (job.key != null) {
      List<Held> lane = lanes.computeIfAbsent(job.key, key -> new ArrayList<>(2));
      lane.add(placeOf(job, lane), job);
      if (lane.size() > 1) {
        return;
      }
    }
    makeReady(job);
  }

  private void makeReady(Held job) {
    (job.suspect ? suspects : ready).add(job);
  }

  /** A job joins the end of its lane, but a redelivery takes the place of its lost claim. */
  private static int placeOf(Held job, List<Held> lane) {
    for (int i = 0; job.claim.attempt() > 1 && i < lane.size(); i++) {
      if (lane.get(i).claim.isLost() && lane.get(i).isCopyOf(job)) {
        return i + 1;
      }
    }
    return lane.size();
  }

  /** The next job to run, which counts as running until {@link #stopped}. */
  @Nullable Held start(long nanos) {
    while (!resting.isEmpty() && nanos - resting.element().dueNanos >= 0) {
      makeReady(resting.remove());
    }
    for (Held job = next(); job != null; job = next()) {
      if (job.claim.start()) {
        running.add(job);
        alone = job.suspect ? job : null;
        job.suspect = false;
        return job;
      }
      if (isAwaited(job, nanos)) {
        job.dueNanos = requireNonNull(job.awaitedUntil);
        resting.add(job);
      } else {
        remove(job);
      }
    }
    return null;
  }

  /** Jobs suspected of a crash run first and alone, once all other jobs have ended. */
  private @Nullable Held next() {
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
  private boolean isAwaited(Held lost, long nanos) {
    boolean followed = false;
    for (Held job : lost.key == null ? List.<Held>of() : requireNonNull(lanes.get(lost.key))) {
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

  List<Held> runningJobs() {
    return List.copyOf(running);
  }

  void stopped(Held job) {
    running.remove(job);
  }

  /** Keeps the job first in its lane, without a thread, until it is due. */
  void rest(Held job, long dueNanos) {
    job.claim.rest();
    job.dueNanos = dueNanos;
    resting.add(job);
  }

  /** Forgets a lane's first job, and makes the next one ready. */
  void remove(Held job) {
    held--;
    bytes -= job.claim.message().sizeBytes();
    if (job.key != null) {
      List<Held> lane = requireNonNull(lanes.get(job.key));
      lane.remove(0);
      if (lane.isEmpty()) {
        lanes.remove(job.key);
      } else {
        makeReady(lane.get(0));
      }
    }
  }

  /** Ends the delay of jobs with lost claims, so {@link #start} can get to the jobs behind them. */
  void wakeLost() {
    for (Held job : List.copyOf(resting)) {
      if (job.claim.isLost()) {
        resting.remove(job);
        makeReady(job);
      }
    }
  }
}
