package dev.turnout.comparator.invariants;

import dev.turnout.messages.Side;
import dev.turnout.rows.RowsException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What the store knows of the live sides' work on a route's keys. Times are epoch milliseconds. */
public interface KeyEvidence {
  /** One message on legacy or the candidate. */
  record Work(String key, Side side, long routedAt, long endedAt, @Nullable String messageId) {
    /** The {@code endedAt} of a message that has no final outcome. */
    public static final long IN_FLIGHT = Long.MAX_VALUE;

    /** The {@code key} of a message whose key was forgotten. No real key is empty. */
    public static final String FORGOTTEN = "";
  }

  /** The end of the judged period; {@link Long#MAX_VALUE} for one that runs up to now. */
  long periodEnd();

  /** Earlier work may be left out of {@link #work}. */
  long knownSince();

  /** Each message from {@link #knownSince} until the evidence was read, also past the period. */
  void work(Consumer<Work> each);

  /**
   * Each message that was routed after the evidence was read, as in flight. It first waits for the
   * ledger to be stored up to this moment, and throws {@link RowsException} if it is not.
   */
  void lateWork(Consumer<Work> each);

  /** Whether the ledger has left messages out since then, so that any key may have unknown work. */
  boolean sampledSince(long time);
}
