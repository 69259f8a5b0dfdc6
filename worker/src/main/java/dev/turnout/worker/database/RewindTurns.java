package dev.turnout.worker.database;

import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;

/**
 * Rewinds of shared rows get in each other's way, so for a while after a conflict they run one at a
 * time. Thread-safe.
 */
final class RewindTurns {
  private static final long SHORTEST_ALONE = Duration.ofSeconds(2).toNanos();
  private static final long LONGEST_ALONE = Duration.ofSeconds(32).toNanos();

  private final int concurrency;
  private final LongSupplier nanoTime;
  private final Semaphore turns;
  private long aloneFor = SHORTEST_ALONE;
  private volatile long aloneUntil;

  RewindTurns(int concurrency, LongSupplier nanoTime) {
    this.concurrency = concurrency;
    this.nanoTime = nanoTime;
    turns = new Semaphore(concurrency, true);
    aloneUntil = nanoTime.getAsLong() - SHORTEST_ALONE;
  }

  /**
   * A try at running together can cost a wait for each lock, so failed ones come ever later. A
   * rewind that is alone has met a live job, which says nothing about running together.
   */
  synchronized void conflicted() {
    long now = nanoTime.getAsLong();
    long together = now - aloneUntil;
    if (together >= 0) {
      aloneFor = together < SHORTEST_ALONE ? Math.min(4 * aloneFor, LONGEST_ALONE) : SHORTEST_ALONE;
      aloneUntil = now + aloneFor;
    }
  }

  boolean areAlone() {
    return nanoTime.getAsLong() - aloneUntil < 0;
  }

  /** Returns what ends the turn, which may be called again. */
  Runnable await() throws InterruptedException {
    int permits = areAlone() ? concurrency : 1;
    turns.acquire(permits);
    AtomicInteger held = new AtomicInteger(permits);
    return () -> turns.release(held.getAndSet(0));
  }
}
