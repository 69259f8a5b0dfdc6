package dev.turnout.shadowwriter;

import java.util.concurrent.locks.LockSupport;

/** Limits a replay to a rate, in steps of a tenth of a second. */
public final class ReplayPacer {
  private final long perSecond;
  private final long started = System.nanoTime();

  public ReplayPacer(long perSecond) {
    this.perSecond = perSecond;
  }

  /** Waits until more may be sent, and returns how many of the ready messages may go. */
  public int await(long sent, long ready) {
    long due = started + (long) (sent * 1e9 / perSecond);
    while (System.nanoTime() - due < 0) {
      LockSupport.parkNanos(due - System.nanoTime());
    }
    return (int) Math.min(ready, 1 + perSecond / 10);
  }
}
