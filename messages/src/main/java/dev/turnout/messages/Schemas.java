package dev.turnout.messages;

import dev.turnout.messages.encoding.UnreadableException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The schemas that messages name in a schema registry's frame. Thread-safe. */
public interface Schemas {
  /**
   * Never blocks. Throws {@link SchemaUnavailableException} until the schema has come.
   *
   * @param id a number, or a GUID
   * @return null if the registry has said for minutes that it has no such schema
   */
  @Nullable Decoder find(String id);

  /**
   * The same for a record key of eight bytes, which may be a plain long that only looks framed. If
   * the topic's subjects say so, the id counts as one that the registry lacks.
   */
  default @Nullable Decoder findUnlessLong(String id) {
    return find(id);
  }

  /** The highest id that has been fetched; 0 before the first. */
  int highestId();

  /** The same schemas for the messages of one topic, which {@link #findUnlessLong} needs. */
  default Schemas ofTopic(String topic) {
    return this;
  }

  /** The same schemas for a router, which also gives the sides' topics the source's subjects. */
  Schemas forRouting(String source, List<String> sides);

  /** Reads what one schema's producers write. Thread-safe. */
  @FunctionalInterface
  interface Decoder {
    /** Takes the bytes after the schema's id. Throws {@link UnreadableException}. */
    Decoded decode(ByteBuffer data);
  }

  /**
   * @param name the full name of the Avro record or Protobuf message
   */
  record Decoded(byte[] json, @Nullable String name) {}
}
