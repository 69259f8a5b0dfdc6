package dev.turnout.messages.encoding;

import dev.turnout.messages.Reason;

/** Thrown when bytes are malformed or over a limit. The readers never pass it on. */
public final class UnreadableException extends RuntimeException {
  private final Reason reason;

  private UnreadableException(Reason reason) {
    // No stack trace: a queue may hold nothing but such messages.
    super(reason.label(), null, false, false);
    this.reason = reason;
  }

  public static UnreadableException malformed() {
    return new UnreadableException(Reason.UNREADABLE);
  }

  public static UnreadableException tooLarge() {
    return new UnreadableException(Reason.TOO_LARGE);
  }

  public Reason reason() {
    return reason;
  }
}
