package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads, in one pass, the dead letters that existed when it was opened, oldest first if the broker
 * has an order. One thread calls it; calls fail with {@link BrokerException}. Opening takes
 * nothing. To replay a letter, send it through {@link Broker#liveSink} and then remove it.
 */
public interface DeadLetterReader extends AutoCloseable {
  /** Roughly how many dead letters the pass will return. */
  long size();

  /** A sentence on the side effect of reading, such as a used delivery attempt; null if none. */
  default @Nullable String costOfLooking() {
    return null;
  }

  /** Whether a pass hides letters from other passes and from the queue's depth, or moves them. */
  default boolean holdsLetters() {
    return false;
  }

  /** False where each pass gives the letters in another order. */
  default boolean hasOrder() {
    return true;
  }

  /** Whether a letter keeps the id that its side's queue gave it, which outcomes may name. */
  default boolean keepsIds() {
    return false;
  }

  /** The next letters, bounded in number and bytes; none at the end. No letter comes twice. */
  List<DeadLetter> next();

  /** False where letters stay for good, as in a Kafka topic. {@link #remove} then does nothing. */
  default boolean removes() {
    return true;
  }

  /** Deletes some of the letters that the last {@link #next} gave. */
  void remove(List<DeadLetter> letters);

  /** Leaves the letters that were not removed as they were. */
  @Override
  void close();
}
