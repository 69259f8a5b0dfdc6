package dev.turnout.messages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A message as a broker delivered it. Immutable; callers never change the arrays. */
public interface Message {
  /** The property that holds a Kafka record's key. */
  String RECORD_KEY = "kafka_key";

  /** Empty when the message has none. */
  byte[] body();

  /** Headers as text, for reading and showing. Forwarding never goes through this view. */
  default Map<String, String> headers() {
    return Map.of();
  }

  /**
   * The broker's own fields as text, in snake case: {@code message_id}, {@code type}, {@code
   * content_encoding}, {@code kafka_key}, {@code group_id}, a jobs table's other columns.
   */
  default Map<String, String> properties() {
    return Map.of();
  }

  default @Nullable String header(String name) {
    return headers().get(name);
  }

  default @Nullable String property(String name) {
    return properties().get(name);
  }

  /** A header's exact bytes, on a broker whose headers need not be text. */
  default byte @Nullable [] headerBytes(String name) {
    return null;
  }

  /** The exact bytes of {@link #RECORD_KEY}. */
  default byte @Nullable [] recordKey() {
    String key = property(RECORD_KEY);
    return key == null ? null : key.getBytes(UTF_8);
  }

  /** Everything but the body, in a versioned form from which its broker can restore it exactly. */
  byte[] metadata();

  /** The producer's message without a transport's wrapper, such as SNS's. Only for reading. */
  default Message content() {
    return this;
  }

  /** The key of a message that has no body to read one from, such as a Kafka tombstone. */
  default @Nullable String impliedKey() {
    return null;
  }

  /** Whether it is a Kafka record with no value, which is not the same as an empty one. */
  default boolean isTombstone() {
    return impliedKey() != null;
  }

  /** False when two consumers cannot both be given this message, as with an S3 pointer. */
  default boolean copyable() {
    return true;
  }

  /** About how much memory it holds, for buffers that are bounded in bytes. */
  default int sizeBytes() {
    return body().length + 256;
  }
}
