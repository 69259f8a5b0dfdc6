package dev.turnout.rollout.control;

import java.time.Duration;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a router that was suspended, as a paused container or a migrating machine is, from feeding
 * the candidate until it has read the latch again. A rollback may have come and returned meanwhile.
 */
final class SuspensionGuard {
  /** The control loop runs several times a second, so a gap this long means that nothing ran. */
  private static final long GAP_NANOS = Duration.ofSeconds(3).toNanos();

  /** Routing goes on after this long even if the latch cannot be read, as it does at a start. */
  private static final long LONGEST_HOLD_NANOS = Duration.ofSeconds(10).toNanos();

  private final LongSupplier nanos;
  private long tickedAt;
  private @Nullable Long resumedAt;

  SuspensionGuard(LongSupplier nanos) {
    this.nanos = nanos;
    tickedAt = nanos.getAsLong();
  }

  synchronized void tick() {
    long now = nanos.getAsLong();
    if (now - tickedAt > GAP_NANOS) {
      resumedAt = now;
    }
    tickedAt = now;
  }

  /** A reading that began before the suspension ended may hold an answer from before it. */
  synchronized void latchRead(long beganAt) {
    if (resumedAt != null && beganAt - resumedAt >= 0) {
      resumedAt = null;
    }
  }

  /** The live thread can wake before the control loop does, so it looks for the gap itself. */
  synchronized boolean holdsCandidate() {
    long now = nanos.getAsLong();
    return now - tickedAt > GAP_NANOS
        || (resumedAt != null && now - resumedAt < LONGEST_HOLD_NANOS);
  }
}
