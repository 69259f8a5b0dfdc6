package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.QueueRef;

/** The role of a broker that reads and counts dead letters. */
public interface DeadLetterAccess {
  /** Opens a dead-letter queue, to list its messages and replay them. */
  DeadLetterReader openDeadLetters(QueueRef dlq);

  /** Counts new dead letters. A broker with no count can use {@link DebouncedDepthCounter}. */
  DeadLetterCounter deadLetterCounter(QueueRef dlq);
}
