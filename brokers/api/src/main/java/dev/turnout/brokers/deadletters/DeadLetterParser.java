package dev.turnout.brokers.deadletters;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.messages.Format;
import dev.turnout.messages.Message;
import dev.turnout.messages.formats.FailedMessage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Parses a dead letter whose failure details, like everything else, are kept in its body. */
public final class DeadLetterParser {
  private DeadLetterParser() {}

  /**
   * @param marks a Turnout worker's failure details, if they were stored outside the body
   * @param withBody makes the broker's message around the body that a consumer should get again
   */
  public static DeadLetter read(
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
