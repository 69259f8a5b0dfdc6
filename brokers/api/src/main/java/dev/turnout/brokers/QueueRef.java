package dev.turnout.brokers;

import org.jspecify.annotations.Nullable;

/**
 * A queue, topic, tube, list or stream, by the name in the configuration.
 *
 * @param group the consumer group that reads it, on brokers that have groups
 * @param start where a group with no position begins: earliest, latest or group:NAME
 */
public record QueueRef(String name, @Nullable String group, @Nullable String start) {
  public static QueueRef named(String name) {
    return new QueueRef(name, null, null);
  }

  /** Validates a {@code start} setting. The {@link IllegalArgumentException} names the fix. */
  public static String parseStart(String text) {
    if (!text.matches("earliest|latest|group:\\S.*")) {
      throw new IllegalArgumentException("must be earliest, latest or group:NAME");
    }
    return text;
  }
}
