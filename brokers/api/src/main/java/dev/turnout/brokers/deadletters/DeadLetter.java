package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.formats.FailedMessage;
import java.time.Instant;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A message in a dead-letter queue or failure table. Null means that nothing recorded it.
 *
 * @param id unique in that queue or table, and the same the next time that it is opened
 * @param message as its consumer should get it again: without the failure details, which are in the
 *     other components, and with its attempts reset
 * @param byBroker whether the reason is the broker's, such as "rejected". That quotes nothing from
 *     the message, and does not say what went wrong in the consumer
 */
public record DeadLetter(
    String id,
    Message message,
    @Nullable Instant failedAt,
    @Nullable String reason,
    @Nullable Integer attempts,
    boolean byBroker) {

  /** With a consumer's reason, or none. */
  public DeadLetter(
      String id,
      Message message,
      @Nullable Instant failedAt,
      @Nullable String reason,
      @Nullable Integer attempts) {
    this(id, message, failedAt, reason, attempts, false);
  }

  /**
   * Parses a dead letter whose failure details, like everything else, are kept in its body.
   *
   * @param marks a Turnout worker's failure details, if they were stored outside the body
   * @param withBody makes the broker's message around the body that a consumer should get again
   */
  public static DeadLetter parse(
      Format format,
      String id,
      byte[] stored,
      @Nullable FailureMarks marks,
      Function<byte[], Message> withBody) {
    FailureMarks.Unmarked unmarked =
        marks == null ? FailureMarks.unmarkBody(stored) : new FailureMarks.Unmarked(stored, marks);
    FailedMessage failure = FailedMessage.readSelfContained(format, unmarked.body());
    Message message = withBody.apply(failure.body());
    FailureMarks own = unmarked.marks();
    return own != null
        ? own.letter(id, message)
        : new DeadLetter(id, message, failure.time(), failure.reason(), failure.attempts());
  }
}
