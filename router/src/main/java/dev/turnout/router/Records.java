package dev.turnout.router;

import dev.turnout.messages.Job;
import dev.turnout.messages.Message;
import dev.turnout.messages.Routed;
import dev.turnout.messages.Side;
import java.time.Instant;
import java.util.List;

/** Where a route records its ledger entries, parked messages and shadow copies. */
public interface Records {
  /** The time by the ledger's clock. Like {@link #routed}, it never blocks or fails. */
  Instant now();

  /** Adds to the ledger. Any thread calls it, on the live path, so it never blocks or fails. */
  void routed(Instant time, List<Routed> entries);

  /** Counts copies that were not made. Like {@link #routed}, it never blocks or fails. */
  void skipped(Skip cause, int copies);

  /** Keeps a message that no live side can take. Returns once it is durable, or throws. */
  void park(Message message, Job job, Side side, String reason);

  /** Stores copies in the inert table, for a route with no shadow queue. Blocks, and may throw. */
  void store(List<Copy> copies);

  /** Offers copies that the shadow queue took, to be kept for replay. Never blocks or fails. */
  void keep(List<Copy> copies);
}
