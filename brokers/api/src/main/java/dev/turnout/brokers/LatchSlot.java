package dev.turnout.brokers;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One short text that a broker keeps beside a queue, for a rollback that all routers must see.
 * Consumers never meet it. Thread-safe; calls fail as a {@link Broker}'s do, and a missing
 * permission is {@link BrokerException#denied denied}.
 */
public interface LatchSlot {
  /** The longest text, of lower-case letters, digits and dots. */
  int MOST_CHARACTERS = 35;

  /** The last text that any client wrote; null when there is none. */
  @Nullable String read();

  /** Replaces the text. On return it is as durable as the broker's messages. */
  void write(String text);

  /** Fails, naming the permission, unless this login may read and write. It changes nothing. */
  void check();

  /** How long a router with few routes leaves between two readings. */
  default Duration readEvery() {
    return Duration.ofMillis(500);
  }
}
