package dev.turnout.store.tables;

import dev.turnout.messages.Side;
import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of a side's queue, dead letters or outcome files.
 *
 * @param count the queue's ready messages, the dead letters that arrived after {@code since}, or
 *     the number of files; null when unknown
 * @param age the oldest ready message's wait, where the broker gives it
 * @param since null for a queue, and for the reading that starts a count of dead letters
 * @param doubt why the reading failed, or why it may be incomplete
 * @param attended whether the broker shows a consumer on the queue, or a message being worked on
 */
public record SideReading(
    Side side,
    Subject subject,
    Instant at,
    @Nullable Long count,
    @Nullable Duration age,
    @Nullable Instant since,
    @Nullable String doubt,
    boolean attended) {

  public SideReading(
      Side side,
      Subject subject,
      Instant at,
      @Nullable Long count,
      @Nullable Duration age,
      @Nullable Instant since,
      @Nullable String doubt) {
    this(side, subject, at, count, age, since, doubt, false);
  }

  /** What was measured. */
  public enum Subject {
    QUEUE,
    DLQ,
    FILES,
    /** A worker with real effects ran a shadow copy. {@code doubt} names the outcome's source. */
    LIVE_RUN,
    /**
     * The tables did not pass when a key was forgotten, whose messages ran from {@code since} to
     * {@code at}. {@code doubt} says so.
     */
    FORGOTTEN
  }

  public static SideReading failed(Side side, Subject subject, Instant at, String why) {
    return new SideReading(side, subject, at, null, null, null, why);
  }

  public boolean known() {
    return count != null || age != null;
  }
}
