package dev.turnout.worker.database;

import java.util.function.LongSupplier;

/**
 * Decides how much of a shadow's attempt runs alone. Rewinds deadlock since each takes its rows in
 * another order, but a job mostly needs only the rows that its rewind holds. So where a shadow may
 * wait for a lock, at first only the rewinds take turns, and whole attempts only if that fails too.
 * Thread-safe.
 */
public final class TurnTaking {
  /**
   * What an attempt tells those after it. Each may be run again.
   *
   * @param rewound its rewind has ended
   * @param released its locks are gone
   * @param conflicted it has given way to another session's locks
   */
  public record Turn(Runnable rewound, Runnable released, Runnable conflicted) {}

  private final boolean waitsForLocks;
  private final RewindTurns rewinds;
  private final RewindTurns attempts;

  TurnTaking(boolean waitsForLocks, int concurrency, LongSupplier nanoTime) {
    this.waitsForLocks = waitsForLocks;
    rewinds = new RewindTurns(concurrency, nanoTime);
    attempts = new RewindTurns(concurrency, nanoTime);
  }

  Turn await() throws InterruptedException {
    Runnable endAttempt = attempts.await();
    RewindTurns toSeparate = waitsForLocks && !rewinds.areAlone() ? rewinds : attempts;
    Runnable endRewind;
    try {
      endRewind = rewinds.await();
    } catch (InterruptedException e) {
      endAttempt.run();
      throw e;
    }
    Runnable endBoth =
        () -> {
          endRewind.run();
          endAttempt.run();
        };
    return new Turn(endRewind, endBoth, toSeparate::conflicted);
  }
}
