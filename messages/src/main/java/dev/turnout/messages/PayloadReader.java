package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.encoding.DeepPath;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.PhpValue;
import dev.turnout.messages.encoding.TypedJson;
import dev.turnout.messages.encoding.UnreadableException;
import dev.turnout.messages.formats.Envelope;
import dev.turnout.messages.formats.FormatReader;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Takes a job's own data out of its envelope, as JSON, for a consumer to bind. Thread-safe. */
public final class PayloadReader {
  private static final String TRACEPARENT = "traceparent";

  /**
   * @param json the job's properties, with typed values such as UUIDs as their text. For Celery and
   *     Sidekiq, its arguments under {@code args} and, on Celery, {@code kwargs}. For a tombstone,
   *     JSON's null
   * @param closed the same with every string as text, even if a path leads into it
   * @param written the same with every value as the producer wrote it. Workers store its hash, so
   *     it must not change between versions
   * @param traceparent the producer's, from a header or from the envelope
   */
  public record Payload(byte[] json, byte[] closed, byte[] written, @Nullable String traceparent) {}

  private final Format format;
  private final @Nullable Schemas schemas;
  private final List<List<String>> paths;
  private final FormatReader reader;
  private final boolean withWrapper;

  public PayloadReader(Format format) {
    this(format, /* withWrapper= */ false);
  }

  public PayloadReader(Format format, boolean withWrapper) {
    this(new JobLayout(format, List.of(), Map.of(), null, null), withWrapper);
  }

  /**
   * @param withWrapper adds the job that Laravel wraps round a notification, listener or mailable
   *     as {@code $wrapper}, since only that names the recipients
   */
  public PayloadReader(JobLayout layout, boolean withWrapper) {
    format = layout.format();
    schemas = layout.schemas();
    paths = layout.paths();
    this.withWrapper = withWrapper;
    // Given no path, the plain formats would skip the body when properties hold the id and type.
    reader =
        FormatReader.of(
            format, Stream.concat(paths.stream(), Stream.of(List.of(TRACEPARENT))).toList());
  }

  /**
   * Never blocks, so {@link JobReader#missingSchema} must have returned null. Throws {@link
   * IllegalArgumentException} with the reason, which repeats none of the message.
   */
  public Payload read(Message delivered) {
    if (delivered.isTombstone()) {
      byte[] none = "null".getBytes(UTF_8);
      return new Payload(none, none, none, delivered.header(TRACEPARENT));
    }
    Message message = delivered.content();
    try {
      message = decoded(message);
      Envelope envelope = reader.open(message);
      if (envelope.obstacle() == Reason.ENCRYPTED
          || (envelope.obstacle() != null && !envelope.obstacle().needsFramework())) {
        throw new IllegalArgumentException(envelope.obstacle().explanation());
      }
      // Read first, because a look-up in an unreadable body throws the real reason.
      String traceparent = traceparent(message, envelope);
      byte[] written = json(envelope, EncodedValue::toJson);
      byte[] plain =
          envelope.roots().stream()
                  .anyMatch(root -> root instanceof PhpValue php && php.mayHoldUids())
              ? json(envelope, EncodedValue::toPlainJson)
              : TypedJson.plain(written, /* ownTypes= */ format == Format.CELERY);
      return new Payload(opened(plain, envelope), plain, written, traceparent);
    } catch (UnreadableException e) {
      String hint = SchemaFrame.hint(message, schemas);
      throw new IllegalArgumentException(e.reason().explanation() + hint, e);
    } catch (SchemaUnavailableException e) {
      // A schema that was found is kept, so this one was given up on.
      throw new IllegalArgumentException("its schema is missing or cannot be used", e);
    }
  }

  /**
   * A tombstone's record key as text; null if it has none. Call it once {@link
   * JobReader#missingSchema} has passed the message. A schema that has come is kept, so a key that
   * lacks one now was found to be plain, and the registry is only being asked again.
   */
  public @Nullable String deletedKey(Message tombstone) {
    try {
      return (schemas == null ? tombstone : DecodedMessage.ofKey(tombstone, schemas, true))
          .impliedKey();
    } catch (SchemaUnavailableException e) {
      if (e.why() == SchemaUnavailableException.Cause.UNUSABLE) {
        throw new IllegalArgumentException("its key's schema cannot be used", e);
      }
      return tombstone.impliedKey();
    }
  }

  private Message decoded(Message message) {
    Message decoded = message;
    try {
      decoded = schemas == null ? message : DecodedMessage.of(message, schemas, false);
    } catch (SchemaUnavailableException e) {
      if (DecodedMessage.unframed(message) == null) {
        throw e;
      }
    }
    Message unframed = format == Format.JSON ? DecodedMessage.unframed(decoded) : null;
    return unframed != null ? unframed : decoded;
  }

  /** Only a path shows that a string holds a document. Any other string stays text. */
  private byte[] opened(byte[] json, Envelope envelope) {
    byte[] opened = json;
    for (List<String> path : paths) {
      if (leadsDeep(envelope, path)) {
        opened = DeepPath.opened(opened, path);
        if (format == Format.CELERY) {
          opened =
              DeepPath.opened(opened, Stream.concat(Stream.of("kwargs"), path.stream()).toList());
        }
      }
    }
    return opened;
  }

  private static boolean leadsDeep(Envelope envelope, List<String> path) {
    try {
      return envelope.find(path).kind() == EncodedValue.Kind.MISSING
          && envelope.findDeep(path).kind() != EncodedValue.Kind.MISSING;
    } catch (UnreadableException outsideThePayload) {
      return false;
    }
  }

  private byte[] json(Envelope envelope, Function<EncodedValue, byte[]> form) {
    if (format != Format.CELERY && format != Format.SIDEKIQ) {
      byte[] own = form.apply(envelope.roots().get(0));
      return withWrapper
              && format == Format.LARAVEL
              && envelope.roots().get(1) instanceof PhpValue wrapper
          ? joined(own, form.apply(wrapper))
          : own;
    }
    String call = "{\"args\":" + new String(form.apply(envelope.find(List.of("args"))), UTF_8);
    if (format == Format.CELERY) {
      call += ",\"kwargs\":" + new String(form.apply(envelope.roots().get(0)), UTF_8);
    }
    return (call + "}").getBytes(UTF_8);
  }

  private static byte[] joined(byte[] own, byte[] wrapper) {
    String members =
        own[0] == '{' && own.length > 2 ? new String(own, 1, own.length - 2, UTF_8) + "," : "";
    return ("{" + members + "\"$wrapper\":" + new String(wrapper, UTF_8) + "}").getBytes(UTF_8);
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
