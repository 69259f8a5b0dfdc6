package dev.turnout.brokers.routing;

import org.jspecify.annotations.Nullable;

/** How a send ended, by what the caller may do next. Reasons are plain words, with no secret. */
public sealed interface SendResult {
  SendResult CONFIRMED = new Confirmed(null);
  SendResult GONE = new Gone();

  /** Why a send was not confirmed. */
  static String reasonOf(SendResult failure) {
    if (failure instanceof Refused refused) {
      return refused.reason();
    }
    if (failure instanceof Unfit unfit) {
      return unfit.reason();
    }
    if (failure instanceof Pending pending) {
      return pending.reason();
    }
    return failure instanceof Unknown unknown ? unknown.reason() : "not stored";
  }

  /** Stored, under a new id on brokers that give consumers one. */
  record Confirmed(@Nullable String destinationId) implements SendResult {}

  /** Certainly not stored, for now: the queue is full or missing. */
  record Refused(String reason) implements SendResult {}

  /** Certainly not stored, and this queue will never take this message: it is too large, say. */
  record Unfit(String reason) implements SendResult {}

  /**
   * The broker has the message but cannot answer yet, and accepts nothing else, as under an alarm.
   * A resend to the same queue only waits for that answer; a send elsewhere would duplicate it.
   */
  record Pending(String reason) implements SendResult {}

  /** Possibly stored, so it may be sent again only to the same queue. */
  record Unknown(String reason) implements SendResult {}

  /**
   * Not stored and no longer ours: another consumer has it, or the source will deliver it again.
   */
  record Gone() implements SendResult {}
}
