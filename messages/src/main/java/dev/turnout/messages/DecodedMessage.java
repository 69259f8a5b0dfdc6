package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.encoding.DeepPath;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.UnreadableException;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A message whose body and record key are JSON, where they were in a schema registry's frame. What
 * the registry's schemas cannot decode stays as it is. Only for reading.
 *
 * @param key null if the record key is not decoded
 */
record DecodedMessage(Message original, Schemas.Decoded value, Schemas.@Nullable Decoded key)
    implements Message {

  /** Throws {@link SchemaUnavailableException}. */
  static Message of(Message message, Schemas schemas, boolean withKey) {
    Schemas.Decoded value = decode(valueFrame(message), schemas);
    return new DecodedMessage(
        message,
        value != null ? value : new Schemas.Decoded(message.body(), null),
        decode(keyFrame(message, withKey), schemas));
  }

  /** Throws {@link SchemaUnavailableException} if {@link #of} would, but decodes nothing. */
  static void requireSchemas(Message message, Schemas schemas, boolean withKey) {
    Stream.of(valueFrame(message), keyFrame(message, withKey))
        .filter(Objects::nonNull)
        .forEach(frame -> schemas.find(frame.schemaId()));
  }

  /** The message without the frame round its JSON body; null if it has no such body. */
  static @Nullable Message unframed(Message message) {
    byte[] json = SchemaFrame.jsonIn(message.body());
    return json == null ? null : new DecodedMessage(message, new Schemas.Decoded(json, null), null);
  }

  private static @Nullable SchemaFrame valueFrame(Message message) {
    return message.impliedKey() != null || message.body().length > MessageLimits.BODY_BYTES
        ? null
        : SchemaFrame.of(message.headerBytes(SchemaFrame.VALUE_HEADER), message.body());
  }

  /** A tombstone is routed by its record key, whatever the layout names. */
  private static @Nullable SchemaFrame keyFrame(Message message, boolean wanted) {
    byte[] key = wanted || message.impliedKey() != null ? message.recordKey() : null;
    return key == null ? null : SchemaFrame.of(message.headerBytes(SchemaFrame.KEY_HEADER), key);
  }

  private static Schemas.@Nullable Decoded decode(@Nullable SchemaFrame frame, Schemas schemas) {
    Schemas.Decoder decoder = frame == null ? null : schemas.find(frame.schemaId());
    try {
      return frame == null || decoder == null ? null : decoder.decode(frame.data());
    } catch (UnreadableException e) {
      return e.reason() == Reason.TOO_LARGE
          ? new Schemas.Decoded(MessageLimits.oversizedBody(), null)
          : null;
    }
  }

  @Override
  public byte[] body() {
    return value.json();
  }

  /** The schema's name is the job type of a message that names no other. */
  @Override
  public @Nullable String header(String name) {
    String own = original.header(name);
    return own == null && name.equals("type") ? value.name() : own;
  }

  @Override
  public @Nullable String property(String name) {
    return key != null && name.equals(RECORD_KEY) ? textOf(key.json()) : original.property(name);
  }

  @Override
  public byte @Nullable [] recordKey() {
    return key != null ? key.json() : original.recordKey();
  }

  @Override
  public @Nullable String impliedKey() {
    return original.impliedKey() == null ? null : property(RECORD_KEY);
  }

  @Override
  public byte[] metadata() {
    return original.metadata();
  }

  /** A record of one field stands for that field, so that it equals the same field in a value. */
  private static @Nullable String textOf(byte[] json) {
    EncodedValue key = DeepPath.documentIn(json);
    if (key instanceof JsonValue record && record.size() > 0) {
      String only = record.onlyMember().text();
      return only != null ? only : new String(json, UTF_8);
    }
    return key.text();
  }
}
