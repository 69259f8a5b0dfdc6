package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.messages.Message;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what arrives in a dead-letter queue or failure table, without taking anything. */
public interface DeadLetterCounter {
  /**
   * @param cursor from the last reading, perhaps by another process. Null starts the count:
   *     messages already in the queue are not counted
   * @throws BrokerException when it cannot be read
   */
  Arrivals since(@Nullable String cursor);

  /**
   * @param count never more than really arrived
   * @param doubt why the count may be too low, such as a consumer draining the queue; or null
   * @param messages the arrivals that can be read without side effects, bounded in bytes
   */
  record Arrivals(long count, @Nullable String doubt, List<Message> messages, String cursor) {}
}
