package dev.turnout.messages;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message cannot be read now, since its schema has not been fetched. It may be, later. */
public final class SchemaUnavailableException extends RuntimeException {
  private final @Nullable CompletableFuture<?> firstAnswer;

  /**
   * @param firstAnswer completes normally within seconds, once the first request for the schema has
   *     ended or is overdue; null if that has happened
   */
  public SchemaUnavailableException(String reason, @Nullable CompletableFuture<?> firstAnswer) {
    // No stack trace: while a registry is down, every message may cause one.
    super(reason, null, false, false);
    this.firstAnswer = firstAnswer;
  }

  /** Whether the schema has only just been asked for, so that nothing has failed yet. */
  public boolean isPending() {
    return firstAnswer != null;
  }

  /** Repeats the reading once a pending schema has come. Throws this exception if it does not. */
  public static <T> T awaiting(Supplier<T> reading) {
    while (true) {
      try {
        return reading.get();
      } catch (SchemaUnavailableException e) {
        if (e.firstAnswer == null) {
          throw e;
        }
        e.firstAnswer.join();
      }
    }
  }
}
