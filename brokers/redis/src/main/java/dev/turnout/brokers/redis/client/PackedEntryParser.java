package dev.turnout.brokers.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.turnout.messages.Message;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses stream entries that a script packed with {@code cmsgpack.pack}. One string is far cheaper
 * than a nested reply, for the server to write and for the client to parse.
 */
public final class PackedEntryParser {
  private final ByteBuffer in;

  private PackedEntryParser(byte[] packed) {
    in = ByteBuffer.wrap(packed);
  }

  public static List<Message> read(byte[] packed, @Nullable String field) {
    PackedEntryParser reader = new PackedEntryParser(packed);
    Message[] entries = new Message[reader.length()];
    for (int i = 0; i < entries.length; i++) {
      entries[i] = reader.entry(field);
    }
    return Arrays.asList(entries);
  }

  private StreamEntry entry(@Nullable String field) {
    boolean withheld = length() > 2;
    String id = new String(string(), UTF_8);
    byte[][] fields = new byte[length()][];
    for (int i = 0; i < fields.length; i++) {
      fields[i] = string();
    }
    if (withheld) {
      string();
      return StreamEntry.unfetched(id, Arrays.asList(fields));
    }
    return StreamEntry.of(id, Arrays.asList(fields), field);
  }

  private byte[] string() {
    byte[] bytes = new byte[length()];
    in.get(bytes);
    return bytes;
  }

  /** Reads the length of the array or string that comes next. */
  private int length() {
    int tag = Byte.toUnsignedInt(in.get());
    return switch (tag) {
      case 0xd9 -> Byte.toUnsignedInt(in.get());
      case 0xda, 0xdc -> Short.toUnsignedInt(in.getShort());
      case 0xdb, 0xdd -> in.getInt();
      default -> tag & (tag >= 0xa0 ? 0x1f : 0x0f);
    };
  }
}
