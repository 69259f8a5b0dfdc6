package dev.turnout.router;

import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.RoutedMessage;
import dev.turnout.messages.Side;
import dev.turnout.router.shadow.ShadowCopy;
import dev.turnout.router.shadow.SkipCause;
import java.time.Instant;
import java.util.List;

/** Where a route records its ledger entries, parked messages and shadow copies. */
public interface RouteRecorder {
  /** The time by the ledger's clock. Like {@link #routed}, it never blocks or fails. */
  Instant now();

  /** Adds to the ledger. Any thread calls it, on the live path, so it never blocks or fails. */
  void routed(Instant time, List<RoutedMessage> entries);

  /** Counts copies that were not made. Like {@link #routed}, it never blocks or fails. */
  void skipped(SkipCause cause, int copies);

  /**
   * Offers to keep a copy back until its live side has finished. Never blocks or fails.
   *
   * @param release sends the copy on. It is run once, on another thread, if this returns true
   */
  default boolean withholds(ShadowCopy copy, Runnable release) {
    return false;
  }

  /** Keeps a message that no live side can take. Returns once it is durable, or throws. */
  void park(Message message, Job job, Side side, String reason);

  /** Stores copies in the inert table, for a route with no shadow queue. Blocks, and may throw. */
  void store(List<ShadowCopy> copies);

  /** Offers copies that the shadow queue took, to be kept for replay. Never blocks or fails. */
  void keep(List<ShadowCopy> copies);
}
