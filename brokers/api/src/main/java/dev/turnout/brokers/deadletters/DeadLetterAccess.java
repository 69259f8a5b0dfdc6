package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.QueueRef;

/** The role of a broker that reads and counts dead letters. */
public interface DeadLetterAccess {
  /** Opens a dead-letter queue, to list its messages and replay them. */
  DeadLetterReader openDeadLetters(QueueRef dlq);

  /** Counts new dead letters. By they are inferred from rises in the queue's depth. */
  DeadLetterCounter deadLetterCounter(QueueRef dlq);
}
