package dev.turnout.messages;

import org.jspecify.annotations.Nullable;

/**
 * A ledger entry: one message, or one shadow copy, that its destination confirmed.
 *
 * @param destinationId the id that the destination gave it, on brokers that assign one
 * @param originalId for a copy, the id that its live queue gave the original
 * @param copiesCandidate for a copy, whether the original went to the candidate and not to legacy
 */
public record RoutedMessage(
    Job job,
    Side side,
    Reason reason,
    @Nullable String destinationId,
    @Nullable String originalId,
    boolean copiesCandidate) {

  /** For any entry except a copy of a message that went to the candidate. */
  public RoutedMessage(
      Job job,
      Side side,
      Reason reason,
      @Nullable String destinationId,
      @Nullable String originalId) {
    this(job, side, reason, destinationId, originalId, false);
  }
}
