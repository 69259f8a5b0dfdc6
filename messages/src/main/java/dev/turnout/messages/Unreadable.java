package dev.turnout.messages;

/** Thrown when bytes are malformed or over a limit. It never leaves this module. */
final class Unreadable extends RuntimeException {
  private final Reason reason;

  private Unreadable(Reason reason) {
    // No stack trace: a queue may hold nothing but such messages.
    super(reason.label(), null, false, false);
    this.reason = reason;
  }

  static Unreadable malformed() {
    return new Unreadable(Reason.UNREADABLE);
  }

  static Unreadable tooLarge() {
    return new Unreadable(Reason.TOO_LARGE);
  }

  Reason reason() {
    return reason;
  }
}
