package dev.turnout.messages;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A message cannot be read now, since its schema has not been fetched. It may be, later. */
public final class SchemaUnavailableException extends RuntimeException {
  /** Why the schema is missing. */
  public enum Cause {
    /** It has only just been asked for, so nothing has failed yet. */
    PENDING,
    /** The registry fails, or gives something that may yet become usable. */
    OUTAGE,
    /** The registry says that it has none, as a replica does until it has caught up. */
    ABSENT,
    /**
     * The registry has kept giving a schema that cannot be used, so waiting is unlikely to help.
     */
    UNUSABLE
  }

  private final Cause why;
  private final @Nullable CompletableFuture<?> firstAnswer;

  /**
   * @param firstAnswer completes normally within seconds, once the first request for the schema has
   *     ended or is overdue
   */
  public SchemaUnavailableException(String reason, CompletableFuture<?> firstAnswer) {
    this(reason, Cause.PENDING, firstAnswer);
  }

  public SchemaUnavailableException(String reason, Cause why) {
    this(reason, why, null);
  }

  private SchemaUnavailableException(
      String reason, Cause why, @Nullable CompletableFuture<?> firstAnswer) {
    // No stack trace: while a registry is down, every message may cause one.
    super(reason, null, false, false);
    this.why = why;
    this.firstAnswer = firstAnswer;
  }

  public Cause why() {
    return why;
  }

  public boolean isPending() {
    return why == Cause.PENDING;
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
