package dev.turnout.brokers.rabbitmq.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The properties of an AMQP message, in their order on the wire. */
public enum AmqpProperty {
  CONTENT_TYPE,
  CONTENT_ENCODING,
  HEADERS,
  DELIVERY_MODE,
  PRIORITY,
  CORRELATION_ID,
  REPLY_TO,
  EXPIRATION,
  MESSAGE_ID,
  TIMESTAMP,
  TYPE,
  USER_ID,
  APP_ID,
  CLUSTER_ID;

  static final List<AmqpProperty> ALL = List.of(values());

  /** Every property but the headers, by its name in {@code Message.properties}. */
  static final Map<String, AmqpProperty> BY_LABEL =
      ALL.stream()
          .filter(property -> property != HEADERS)
          .collect(Collectors.toUnmodifiableMap(p -> p.name().toLowerCase(Locale.ROOT), p -> p));

  /** Its bit in the flags that say which properties are present. */
  @SuppressWarnings("EnumOrdinal") // the protocol numbers them in this order
  int flag() {
    return 0x8000 >> ordinal();
  }

  int sizeAt(ByteBuffer bytes, int offset) {
    return switch (this) {
      case HEADERS -> Integer.BYTES + bytes.getInt(offset);
      case DELIVERY_MODE, PRIORITY -> 1;
      case TIMESTAMP -> Long.BYTES;
      default -> 1 + Byte.toUnsignedInt(bytes.get(offset));
    };
  }

  String decode(byte[] value) {
    return switch (this) {
      case DELIVERY_MODE, PRIORITY -> Integer.toString(Byte.toUnsignedInt(value[0]));
      case TIMESTAMP -> Long.toUnsignedString(ByteBuffer.wrap(value).getLong());
      default -> new String(value, 1, value.length - 1, UTF_8);
    };
  }

  /** Throws {@link IllegalArgumentException} when the text is no value of this property. */
  byte[] encode(String text) {
    return switch (this) {
      case DELIVERY_MODE, PRIORITY -> new byte[] {(byte) Integer.parseInt(text)};
      case TIMESTAMP -> ByteBuffer.allocate(Long.BYTES).putLong(Long.parseLong(text)).array();
      default -> shortString(text);
    };
  }

  /** Whether it fits AMQP's short string, the type of every name and most properties. */
  public static boolean isShort(String text) {
    return text.getBytes(UTF_8).length <= 255;
  }

  public static byte[] shortString(String text) {
    if (!isShort(text)) {
      throw new IllegalArgumentException("a property or header name is longer than 255 bytes");
    }
    byte[] utf8 = text.getBytes(UTF_8);
    return ByteBuffer.allocate(1 + utf8.length).put((byte) utf8.length).put(utf8).array();
  }
}
