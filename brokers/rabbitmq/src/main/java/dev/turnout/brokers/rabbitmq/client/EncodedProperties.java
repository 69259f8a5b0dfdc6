package dev.turnout.brokers.rabbitmq.client;

import dev.turnout.brokers.rabbitmq.internal.HeaderTable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A message's properties in wire form. A change to one leaves the others' bytes as they were. */
public record EncodedProperties(byte[] bytes) {
  public static final EncodedProperties EMPTY = new EncodedProperties(new byte[Short.BYTES]);

  public boolean has(AmqpProperty property) {
    return (flags() & property.flag()) != 0;
  }

  /** The value in wire form; null when absent. */
  byte @Nullable [] get(AmqpProperty property) {
    if (!has(property)) {
      return null;
    }
    int start = offsetOf(property);
    return Arrays.copyOfRange(bytes, start, start + sizeAt(property, start));
  }

  @Nullable String text(AmqpProperty property) {
    byte[] value = get(property);
    return value == null ? null : property.decode(value);
  }

  public HeaderTable headers() {
    return HeaderTable.parse(get(AmqpProperty.HEADERS));
  }

  public EncodedProperties with(HeaderTable headers) {
    return with(AmqpProperty.HEADERS, headers.entries().isEmpty() ? null : headers.encode());
  }

  /**
   * @param value in wire form; null removes the property
   */
  EncodedProperties with(AmqpProperty property, byte @Nullable [] value) {
    if (value == null && !has(property)) {
      return this;
    }
    int start = offsetOf(property);
    int end = start + sizeAt(property, start);
    byte[] inserted = value == null ? new byte[0] : value;
    return new EncodedProperties(
        ByteBuffer.allocate(bytes.length - (end - start) + inserted.length)
            .putShort(
                (short) (value == null ? flags() & ~property.flag() : flags() | property.flag()))
            .put(bytes, Short.BYTES, start - Short.BYTES)
            .put(inserted)
            .put(bytes, end, bytes.length - end)
            .array());
  }

  private int flags() {
    return (bytes[0] << 8) | Byte.toUnsignedInt(bytes[1]);
  }

  private int offsetOf(AmqpProperty wanted) {
    int offset = Short.BYTES;
    for (int i = 0; AmqpProperty.ALL.get(i) != wanted; i++) {
      offset += sizeAt(AmqpProperty.ALL.get(i), offset);
    }
    return offset;
  }

  private int sizeAt(AmqpProperty property, int offset) {
    return has(property) ? property.sizeAt(ByteBuffer.wrap(bytes), offset) : 0;
  }
}
