package dev.turnout.messages;

import dev.turnout.messages.encoding.ByteArrays;
import dev.turnout.messages.encoding.DeepPath;
import dev.turnout.messages.encoding.EncodedValue;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A value or record key as a schema registry's serializers write it: a zero byte, the schema's id
 * in four bytes, and the data. Newer ones can put a 1 and the schema's GUID in a header instead.
 *
 * @param announced whether a header names the schema, so that the bytes are surely framed
 */
public record SchemaFrame(String schemaId, ByteBuffer data, boolean announced) {
  static final String VALUE_HEADER = "__value_schema_id";
  static final String KEY_HEADER = "__key_schema_id";

  private static final int ID_PREFIX_BYTES = 5;
  private static final int GUID_PREFIX_BYTES = 17;

  /** Null if the bytes name no schema. */
  static @Nullable SchemaFrame of(byte @Nullable [] header, byte[] bytes) {
    // The header also holds what comes between the id and the data, such as Protobuf's indexes.
    ByteBuffer in =
        header == null
            ? ByteBuffer.wrap(bytes)
            : ByteBuffer.allocate(header.length + bytes.length).put(header).put(bytes).flip();
    if (in.remaining() < ID_PREFIX_BYTES) {
      return null;
    }
    byte version = in.get();
    if (version == 1 && header != null && header.length >= GUID_PREFIX_BYTES) {
      return new SchemaFrame(new UUID(in.getLong(), in.getLong()).toString(), in, true);
    }
    int id = in.getInt();
    return version == 0 && id > 0
        ? new SchemaFrame(Integer.toString(id), in, header != null)
        : null;
  }

  /** The id as a number; 0 for a GUID. */
  int number() {
    return schemaId.contains("-") ? 0 : Integer.parseInt(schemaId);
  }

  /** Whether it has the length of a long, whose last three bytes can be anything. */
  boolean mayBeLong() {
    return !announced && data.limit() == Long.BYTES;
  }

  /** The data, if it is a JSON object or list, which needs no schema; otherwise null. */
  byte @Nullable [] json() {
    byte[] bytes = new byte[data.remaining()];
    data.duplicate().get(bytes);
    byte first = ByteArrays.at(bytes, 0);
    return (first == '{' || first == '[')
            && DeepPath.documentIn(bytes).kind() != EncodedValue.Kind.MISSING
        ? bytes
        : null;
  }

  /** Words to add to the reason why a message is unreadable; empty unless its body is framed. */
  public static String hint(Message message, @Nullable Schemas schemas) {
    SchemaFrame frame = of(message.headerBytes(VALUE_HEADER), message.body());
    if (frame == null) {
      return "";
    }
    return schemas == null
        ? "; it names schema %s, so set `schema_registry`".formatted(frame.schemaId())
        : "; the registry has no schema %s that fits it".formatted(frame.schemaId());
  }

  /** The JSON object or list in a frame, which can be read without its schema; otherwise null. */
  static byte @Nullable [] jsonIn(byte[] bytes) {
    byte first = ByteArrays.at(bytes, ID_PREFIX_BYTES);
    return (first == '{' || first == '[') && bytes[0] == 0
        ? Arrays.copyOfRange(bytes, ID_PREFIX_BYTES, bytes.length)
        : null;
  }
}
