package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.BrokerException;
import dev.turnout.common.Await;
import dev.turnout.messages.Message;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Counts what arrives in a dead-letter queue or failure table, without taking anything. */
public interface DeadLetterCounter {
  /** The doubt that the next good reading lifts, since that counts what this one could not see. */
  String PENDING = "A look, replay or deletion hides some arrivals until it is over.";

  /**
   * @param cursor from the last reading, perhaps by another process. Null starts the count:
   *     messages already in the queue are not counted
   * @throws BrokerException when it cannot be read
   */
  Arrivals since(@Nullable String cursor);

  /** This counter, told of Turnout's own work. One that goes by depth needs that to be right. */
  default DeadLetterCounter besides(Supplier<OwnWork> work) {
    return this;
  }

  /**
   * What Turnout's own looks, replays and deletions have done to the queue.
   *
   * @param passes how many have begun
   * @param open whether one is under way
   * @param idle since the last one ended
   * @param removed letters, by all of them. It is raised after the removal
   */
  record OwnWork(long passes, boolean open, Duration idle, long removed, Duration sinceRemoval) {
    static final OwnWork NONE = new OwnWork(0, false, Await.FOREVER, 0, Await.FOREVER);
  }

  /**
   * @param count never more than really arrived
   * @param doubt why the count may be too low, such as a consumer draining the queue; or null
   * @param messages the arrivals that can be read without side effects, bounded in bytes
   */
  record Arrivals(long count, @Nullable String doubt, List<Message> messages, String cursor) {}
}
