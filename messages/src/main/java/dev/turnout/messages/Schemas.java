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
   * The same for an id at the start of a key or value, where plain bytes can look like one. So a
   * schema that belongs to another topic counts as one that the registry lacks.
   */
  default @Nullable Decoder find(String id, Part part) {
    return find(id);
  }

  /** The highest id that has been fetched; 0 before the first. */
  int highestId();

  /** The same schemas for the messages of one topic, which {@link #find(String, Part)} needs. */
  default Schemas ofTopic(String topic) {
    return this;
  }

  /** The same schemas for a router, which also gives the sides' topics the source's subjects. */
  Schemas forRouting(String source, List<String> sides);

  /** What a frame is round. */
  enum Part {
    KEY,
    VALUE
  }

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
