package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.UnreadableException;
import dev.turnout.messages.formats.Envelope;
import dev.turnout.messages.formats.FormatReader;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a job's own data out of its envelope, as JSON, for a consumer to bind. Thread-safe. */
public final class PayloadReader {
  private static final String TRACEPARENT = "traceparent";

  /**
   * @param json the job's properties. For Celery and Sidekiq, its arguments under {@code args} and,
   *     on Celery, {@code kwargs}
   * @param traceparent the producer's, from a header or from the envelope
   */
  public record Payload(byte[] json, @Nullable String traceparent) {}

  private final Format format;
  private final FormatReader reader;
  private final boolean withWrapper;

  public PayloadReader(Format format) {
    this(format, /* withWrapper= */ false);
  }

  /**
   * @param withWrapper adds the job that Laravel wraps round a notification, listener or mailable
   *     as {@code $wrapper}, since only that names the recipients
   */
  public PayloadReader(Format format, boolean withWrapper) {
    this.format = format;
    this.withWrapper = withWrapper;
    // Given no path, the plain formats would skip the body when properties hold the id and type.
    reader = FormatReader.of(format, List.of(List.of(TRACEPARENT)));
  }

  /** Throws {@link IllegalArgumentException} with the reason, which repeats none of the message. */
  public Payload read(Message delivered) {
    Message message = delivered.content();
    try {
      Envelope envelope = reader.open(message);
      if (envelope.obstacle() == Reason.ENCRYPTED
          || (envelope.obstacle() != null && !envelope.obstacle().needsFramework())) {
        throw new IllegalArgumentException(envelope.obstacle().explanation());
      }
      // Read first, because a look-up in an unreadable body throws the real reason.
      String traceparent = traceparent(message, envelope);
      return new Payload(json(envelope), traceparent);
    } catch (UnreadableException e) {
      throw new IllegalArgumentException(e.reason().explanation(), e);
    }
  }

  private byte[] json(Envelope envelope) {
    if (format != Format.CELERY && format != Format.SIDEKIQ) {
      byte[] own = json(envelope.roots().get(0));
      return withWrapper
              && format == Format.LARAVEL
              && envelope.roots().get(1) instanceof PhpValue wrapper
          ? joined(own, wrapper)
          : own;
    }
    String call = "{\"args\":" + new String(json(envelope.find(List.of("args"))), UTF_8);
    if (format == Format.CELERY) {
      call += ",\"kwargs\":" + new String(json(envelope.roots().get(0)), UTF_8);
    }
    return (call + "}").getBytes(UTF_8);
  }

  private static byte[] joined(byte[] own, PhpValue wrapper) {
    String members =
        own[0] == '{' && own.length > 2 ? new String(own, 1, own.length - 2, UTF_8) + "," : "";
    return ("{" + members + "\"$wrapper\":" + new String(wrapper.toJson(), UTF_8) + "}")
        .getBytes(UTF_8);
  }

  private static byte[] json(EncodedValue value) {
    if (value instanceof JsonValue json) {
      return json.source();
    }
    if (value instanceof PhpValue php) {
      return php.toJson();
    }
    if (value.kind() == EncodedValue.Kind.MISSING) {
      return "null".getBytes(UTF_8);
    }
    throw UnreadableException.malformed();
  }

  private static @Nullable String traceparent(Message message, Envelope envelope) {
    return Stream.of(
            message.header(TRACEPARENT),
            envelope.headers().get(TRACEPARENT).text(),
            envelope.find(List.of("payload", TRACEPARENT)).text(),
            envelope.find(List.of(TRACEPARENT)).text())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
