package dev.turnout.comparator.join;

/** Thrown when the evidence for one message id, or for the whole period, is too large to join. */
public final class TooMuchEvidenceException extends RuntimeException {
  TooMuchEvidenceException() {
    super(
        "The period holds too much evidence under one message id, or too much in all; check that the route's `id` and the outcomes' `message_id` are unique, or use a shorter --since.");
  }
}
