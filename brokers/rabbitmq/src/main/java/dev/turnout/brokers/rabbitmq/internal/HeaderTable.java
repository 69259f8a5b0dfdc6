package dev.turnout.brokers.rabbitmq.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.impl.ValueReader;
import dev.turnout.brokers.rabbitmq.client.AmqpProperty;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A message's headers, in their order, each with its value still in wire form. */
public record HeaderTable(List<Entry> entries) {
  private static final HeaderTable EMPTY = new HeaderTable(List.of());

  /**
   * @param rawName with its length in front
   * @param value a type letter and then the data
   */
  public record Entry(String name, byte[] rawName, byte[] value) {
    public Entry(String name, byte[] value) {
      this(name, AmqpProperty.shortString(name), value);
    }

    public static Entry ofText(String name, String text) {
      byte[] utf8 = text.getBytes(UTF_8);
      ByteBuffer value = ByteBuffer.allocate(1 + Integer.BYTES + utf8.length);
      return new Entry(name, value.put((byte) 'S').putInt(utf8.length).put(utf8).array());
    }

    /** Null for a void value, and for one that the client cannot decode. */
    public @Nullable String text() {
      if (value[0] == 'S' || value[0] == 'x') {
        return new String(value, 1 + Integer.BYTES, value.length - 1 - Integer.BYTES, UTF_8);
      }
      if (value[0] == 'T' || value[0] == 'L') {
        return Long.toString(ByteBuffer.wrap(value).getLong(1));
      }
      return Objects.toString(decoded(), null);
    }

    /** The value as the client's own Java type; null if the client cannot decode it. */
    public @Nullable Object decoded() {
      byte[] alone = new HeaderTable(List.of(new Entry("", value))).encode();
      try {
        ValueReader reader = new ValueReader(new DataInputStream(new ByteArrayInputStream(alone)));
        return reader.readTable().get("");
      } catch (IOException e) {
        return null;
      }
    }
  }

  public static HeaderTable parse(byte @Nullable [] table) {
    if (table == null) {
      return EMPTY;
    }
    List<Entry> entries = new ArrayList<>();
    ByteBuffer in = ByteBuffer.wrap(table).position(Integer.BYTES);
    while (in.hasRemaining()) {
      byte[] name = new byte[1 + Byte.toUnsignedInt(in.get(in.position()))];
      in.get(name);
      byte[] value = new byte[1 + dataBytes(in)];
      in.get(value);
      entries.add(new Entry(new String(name, 1, name.length - 1, UTF_8), name, value));
    }
    return new HeaderTable(entries);
  }

  /** The broker has parsed the table already, so there is no other type letter. */
  private static int dataBytes(ByteBuffer in) {
    return switch (in.get(in.position())) {
      case 'V' -> 0;
      case 't', 'b', 'B' -> 1;
      case 's', 'u', 'U' -> 2;
      case 'I', 'i', 'f' -> 4;
      case 'D' -> 5;
      case 'l', 'L', 'd', 'T' -> 8;
      default -> Integer.BYTES + in.getInt(in.position() + 1);
    };
  }

  public @Nullable String text(String name) {
    for (Entry entry : entries) {
      if (entry.name().equals(name)) {
        return entry.text();
      }
    }
    return null;
  }

  public byte[] encode() {
    int size = entries.stream().mapToInt(e -> e.rawName().length + e.value().length).sum();
    ByteBuffer out = ByteBuffer.allocate(Integer.BYTES + size).putInt(size);
    entries.forEach(entry -> out.put(entry.rawName()).put(entry.value()));
    return out.array();
  }
}
