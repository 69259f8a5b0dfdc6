package dev.turnout.brokers.intake;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.FailureMarks;
import java.time.Duration;

/** What a worker wants done with a claim. Unrun claims are returned by {@link Intake#close}. */
public sealed interface Settlement {
  Claim claim();

  /** Removes the message. On Kafka, the offset moves only past settled records. */
  record Finish(Claim claim) implements Settlement {}

  /**
   * Gives the message back, to be delivered no sooner than the delay. Only where {@link
   * Intake#supportsDelayedRetry}.
   *
   * @param unrun the job was not due, so its next delivery has the same attempt, and may be early.
   *     Only where {@link Intake#supportsUnrunRetry}
   */
  record Retry(Claim claim, Duration delay, boolean unrun) implements Settlement {
    public Retry(Claim claim, Duration delay) {
      this(claim, delay, false);
    }
  }

  /**
   * Dead-letters the message: stores it whole with its marks in {@link WorkerSpec#dlq}, and removes
   * it only once that is confirmed. {@link Broker#openDeadLetters} returns the original and the
   * marks.
   */
  record Bury(Claim claim, FailureMarks marks) implements Settlement {}
}
