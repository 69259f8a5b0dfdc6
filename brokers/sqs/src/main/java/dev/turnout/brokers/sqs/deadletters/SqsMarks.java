package dev.turnout.brokers.sqs.deadletters;

import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.brokers.deadletters.DeadLetter;
import dev.turnout.brokers.sqs.client.SqsAttribute;
import dev.turnout.brokers.sqs.client.SqsMessage;
import dev.turnout.brokers.sqs.client.SqsQueueNames;
import dev.turnout.messages.Message;
import dev.turnout.messages.MessageEdit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the marks on dead letters and shadow copies. A failure goes in attributes if
 * they fit, else in the body. A copy's body is never marked, since any consumer must read it.
 */
public final class SqsMarks {
  private static final int MOST_ATTRIBUTES = 10;

  private SqsMarks() {}

  /** The dead letter with its marks, then without them, to send if SQS rejects the first. */
  public static List<SqsMessage> forms(SqsMessage message, FailureMarks marks) {
    Map<String, SqsAttribute> own = withoutMarks(message);
    Map<String, SqsAttribute> marked = new LinkedHashMap<>(own);
    marked.putAll(SqsAttribute.strings(marks.headers()));
    // SQS refuses an empty attribute.
    boolean fits = marked.size() <= MOST_ATTRIBUTES && !marks.reason().isEmpty();
    return List.of(
        fits
            ? message.with(message.body(), marked)
            : message.with(marks.markBody(message.body()), own),
        message.with(message.body(), own));
  }

  /** The change that marks a copy as the shadow's; null if it has no room for the attribute. */
  public static @Nullable MessageEdit shadowRevision(Message copy, QueueRef shadow) {
    return isFull(copy)
        ? null
        : new MessageEdit(
            copy.body(), Set.of(), Map.of(ShadowMark.HEADER, SqsQueueNames.bare(shadow)));
  }

  public static boolean isFull(Message message) {
    return message.headers().size() >= MOST_ATTRIBUTES;
  }

  /** Reads a dead letter. It keeps its id in this queue, so a FIFO side drops a repeated replay. */
  static DeadLetter read(SqsMessage letter, boolean fifo) {
    FailureMarks.Unmarked body = FailureMarks.unmarkBody(letter.body());
    SqsMessage message = letter.with(body.body(), withoutMarks(letter));
    FailureMarks marks =
        body.marks() != null ? body.marks() : FailureMarks.fromHeaders(letter.headers());
    if (marks != null) {
      return marks.letter(letter.identity(), message);
    }
    String from = letter.property(SqsMessage.REDRIVEN_FROM);
    // A standard queue's redrive keeps the first send's time, and browsing adds to the receives.
    return new DeadLetter(
        letter.identity(),
        message,
        fifo || from == null ? letter.sentAt() : null,
        from == null
            ? null
            : "received too often from " + from.substring(from.lastIndexOf(':') + 1),
        null,
        /* byBroker= */ true);
  }

  private static Map<String, SqsAttribute> withoutMarks(SqsMessage message) {
    Map<String, SqsAttribute> attributes = new LinkedHashMap<>(message.attributes());
    attributes.keySet().removeAll(FailureMarks.NAMES);
    return attributes;
  }
}
