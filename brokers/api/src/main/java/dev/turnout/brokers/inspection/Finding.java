package dev.turnout.brokers.inspection;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.QueueRef;

/**
 * Something that {@link Broker#check} found about a queue.
 *
 * @param text the problem and its fix in a sentence or two, with no secret
 */
public record Finding(Kind kind, QueueRef queue, String text) {
  /** Every kind but {@code WARNING} is an error. */
  public enum Kind {
    /** {@link Broker#create} would fix it. */
    MISSING,
    /** Using the queue would fail or break a promise. */
    UNUSABLE,
    WARNING
  }

  public boolean isError() {
    return kind != Kind.WARNING;
  }
}
