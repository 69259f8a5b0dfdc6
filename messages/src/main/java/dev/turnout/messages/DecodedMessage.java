package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.encoding.DeepPath;
import dev.turnout.messages.encoding.EncodedValue;
import dev.turnout.messages.encoding.JsonValue;
import dev.turnout.messages.encoding.UnreadableException;
import org.jspecify.annotations.Nullable;

/**
 * A message whose body and record key are JSON, where they were in a schema registry's frame. What
 * the registry's schemas cannot decode stays as it is. Only for reading.
 *
 * @param key null if the record key is not decoded
 */
record DecodedMessage(Message original, Schemas.Decoded value, Schemas.@Nullable Decoded key)
    implements Message {

  /** A registry counts its ids up from 1 or 100,001, and does not get this far. */
  private static final int LARGEST_KEY_ID = 1 << 24;

  /** Schemas that were registered at about the same time have ids that are this close. */
  private static final int NEARBY_IDS = 1000;

  /** Throws {@link SchemaUnavailableException}. */
  static Message of(Message message, Schemas schemas, boolean withKey) {
    SchemaFrame frame = valueFrame(message);
    return with(decode(frame, decoderOf(frame, schemas)), message, schemas, withKey);
  }

  /** Like {@link #of}, but leaves the body as it is. */
  static Message ofKey(Message message, Schemas schemas, boolean withKey) {
    return with(null, message, schemas, withKey);
  }

  private static Message with(
      Schemas.@Nullable Decoded value, Message message, Schemas schemas, boolean withKey) {
    SchemaFrame key = keyFrame(message, withKey);
    Schemas.Decoded decoded = decode(key, keyDecoder(key, message, schemas));
    // A JSON schema's decoder takes any bytes.
    boolean fits =
        decoded != null && DeepPath.documentIn(decoded.json()).kind() != EncodedValue.Kind.MISSING;
    return new DecodedMessage(
        message,
        value != null ? value : new Schemas.Decoded(message.body(), null),
        fits ? decoded : null);
  }

  /** Throws {@link SchemaUnavailableException} if {@link #of} would, but decodes nothing. */
  static void requireSchemas(Message message, Schemas schemas, boolean withKey) {
    decoderOf(valueFrame(message), schemas);
    keyDecoder(keyFrame(message, withKey), message, schemas);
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
    SchemaFrame frame =
        key == null ? null : SchemaFrame.of(message.headerBytes(SchemaFrame.KEY_HEADER), key);
    // One in 256 binary keys, such as a UUID's 16 bytes, starts with a zero too.
    return frame == null || frame.number() >= LARGEST_KEY_ID ? null : frame;
  }

  private static Schemas.@Nullable Decoder decoderOf(@Nullable SchemaFrame frame, Schemas schemas) {
    if (frame == null) {
      return null;
    }
    try {
      Schemas.Decoder decoder = schemas.find(frame.schemaId());
      return decoder != null ? decoder : ifJson(frame);
    } catch (SchemaUnavailableException e) {
      // Even JSON waits for the first answer, which gives the sides their subjects.
      Schemas.Decoder json = e.isPending() ? null : ifJson(frame);
      if (json == null) {
        throw e;
      }
      return json;
    }
  }

  private static Schemas.@Nullable Decoder ifJson(SchemaFrame frame) {
    byte[] json = frame.json();
    return json == null ? null : data -> new Schemas.Decoded(json, null);
  }

  private static Schemas.@Nullable Decoder keyDecoder(
      @Nullable SchemaFrame key, Message message, Schemas schemas) {
    try {
      return key != null && key.mayBeLong()
          ? schemas.findUnlessLong(key.schemaId())
          : decoderOf(key, schemas);
    } catch (SchemaUnavailableException e) {
      if (e.why() == SchemaUnavailableException.Cause.ABSENT
          && !isSurelyFramed(key, message, schemas)) {
        return null;
      }
      throw e;
    }
  }

  /** Whether an id that the registry lacks is worth waiting for. A plain long looks framed too. */
  private static boolean isSurelyFramed(
      @Nullable SchemaFrame key, Message message, Schemas schemas) {
    SchemaFrame value = valueFrame(message);
    int known = value != null ? value.number() : schemas.highestId();
    return key != null
        && (key.announced() || (!key.mayBeLong() && Math.abs(key.number() - known) < NEARBY_IDS));
  }

  private static Schemas.@Nullable Decoded decode(
      @Nullable SchemaFrame frame, Schemas.@Nullable Decoder decoder) {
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
