package dev.turnout.brokers.sqs;

import dev.turnout.brokers.DeadLetter;
import dev.turnout.brokers.FailureMarks;
import dev.turnout.brokers.QueueRef;
import dev.turnout.brokers.ShadowMark;
import dev.turnout.messages.Message;
import dev.turnout.messages.Revision;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the marks on dead letters and shadow copies. A failure goes in attributes if
 * they fit, else in the body. A copy's body is never marked, since any consumer must read it.
 */
final class Marking {
  private static final int MOST_ATTRIBUTES = 10;

  private Marking() {}

  /** The dead letter with its marks, then without them, to send if SQS rejects the first. */
  static List<SqsMessage> forms(SqsMessage message, FailureMarks marks) {
    Map<String, Attribute> own = withoutMarks(message);
    Map<String, Attribute> marked = new LinkedHashMap<>(own);
    marks.headers().forEach((name, text) -> marked.put(name, new Attribute("String", text, null)));
    // SQS refuses an empty attribute.
    boolean fits = marked.size() <= MOST_ATTRIBUTES && !marks.reason().isEmpty();
    return List.of(
        fits
            ? message.with(message.body(), marked)
            : message.with(marks.markBody(message.body()), own),
        message.with(message.body(), own));
  }

  /** The change that marks a copy as the shadow's; null if it has no room for the attribute. */
  static @Nullable Revision asShadows(Message copy, QueueRef shadow) {
    return isFull(copy)
        ? null
        : new Revision(copy.body(), Set.of(), Map.of(ShadowMark.HEADER, QueueNames.bare(shadow)));
  }

  static boolean isFull(Message message) {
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
        null);
  }

  private static Map<String, Attribute> withoutMarks(SqsMessage message) {
    Map<String, Attribute> attributes = new LinkedHashMap<>(message.attributes());
    attributes.keySet().removeAll(FailureMarks.NAMES);
    return attributes;
  }
}
