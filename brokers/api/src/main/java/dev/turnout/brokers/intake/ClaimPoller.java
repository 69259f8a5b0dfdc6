package dev.turnout.brokers.intake;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/** Implements {@link Intake#take} by polling, with backoff when idle. One thread calls it. */
public final class ClaimPoller {
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(1).toNanos();

  private final long pollNanos;
  private long nextPoll = System.nanoTime();
  private long pauseNanos;

  /**
   * @param poll the longest pause between two polls that find nothing
   */
  public ClaimPoller(Duration poll) {
    pollNanos = poll.toNanos();
  }

  /** Whether the last poll found nothing. */
  public boolean isIdle() {
    return pauseNanos > 0;
  }

  /** Polls until there are claims or the wait is over, keeping earlier claims alive meanwhile. */
  public List<Claim> take(Intake intake, Duration wait, Supplier<List<? extends Claim>> claimNext) {
    long deadline = System.nanoTime() + wait.toNanos();
    while (true) {
      intake.keepAlive();
      if (System.nanoTime() - nextPoll >= 0) {
        List<Claim> claims = List.copyOf(claimNext.get());
        if (!claims.isEmpty()) {
          pauseNanos = 0;
          return claims;
        }
        pauseNanos = Math.min(pollNanos, Math.max(FIRST_PAUSE_NANOS, 2 * pauseNanos));
        nextPoll = System.nanoTime() + pauseNanos;
      }
      long now = System.nanoTime();
      if (now - deadline >= 0 || Thread.currentThread().isInterrupted()) {
        return List.of();
      }
      LockSupport.parkNanos(Math.min(deadline - now, nextPoll - now));
    }
  }
}
