package dev.turnout.brokers.inspection;

import dev.turnout.brokers.Broker;
import dev.turnout.brokers.BrokerException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Where a broker keeps the latch: one short text beside a queue, which tells all routers of a
 * rollback. Consumers never receive it. Thread-safe; calls fail as a {@link Broker}'s do, and a
 * missing permission is {@link BrokerException#denied denied}.
 */
public interface LatchSlot {
  /** The text's maximum length. It consists of lower-case letters, digits and dots. */
  int MOST_CHARACTERS = 35;

  /** The last text that any client wrote; null when there is none. */
  @Nullable String read();

  /** Replaces the text. On return it is as durable as the broker's messages. */
  void write(String text);

  /** Fails, naming the permission, unless this login may read and write. It changes nothing. */
  void check();

  /** The interval between readings, for a router with few routes. */
  default Duration readEvery() {
    return Duration.ofMillis(500);
  }
}
