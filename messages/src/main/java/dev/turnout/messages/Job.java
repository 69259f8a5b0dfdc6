package dev.turnout.messages;

import org.jspecify.annotations.Nullable;

/**
 * The job that was read from a message. A component is null when it could not be read.
 *
 * @param attempt the attempt that a worker would make with this message, from 1
 * @param obstacle why the message should stay on legacy: always set when the key is null, and
 *     otherwise set for a job that only its framework can run
 */
public record Job(
    @Nullable String type,
    @Nullable String id,
    @Nullable Integer attempt,
    @Nullable String key,
    @Nullable Reason obstacle) {

  /** The type of a tombstone that names no other. */
  public static final String TOMBSTONE = "turnout.tombstone";

  /** Whether the message may have parts that could not be read. */
  public boolean isUnread() {
    return obstacle == Reason.UNREADABLE || obstacle == Reason.TOO_LARGE;
  }
}
