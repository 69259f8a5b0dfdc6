package dev.turnout.messages;

import org.jspecify.annotations.Nullable;

/**
 * What could be read from a message. Each part is null when it could not be.
 *
 * @param attempt the attempt that a worker would make with this message, from 1
 * @param obstacle why it should stay on legacy: never null when the key is, and otherwise set for a
 *     job that only its framework can run
 */
public record Job(
    @Nullable String type,
    @Nullable String id,
    @Nullable Integer attempt,
    @Nullable String key,
    @Nullable Reason obstacle) {

  /** Whether the message may have parts that could not be read. */
  public boolean isUnread() {
    return obstacle == Reason.UNREADABLE || obstacle == Reason.TOO_LARGE;
  }
}
