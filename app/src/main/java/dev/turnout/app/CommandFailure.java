package dev.turnout.app;

/** A command cannot go on, for a reason that its message tells the user in a sentence. */
public final class CommandFailure extends RuntimeException {
  public CommandFailure(String sentence) {
    super(sentence);
  }

  public CommandFailure(String sentence, Throwable cause) {
    super(sentence, cause);
  }
}
