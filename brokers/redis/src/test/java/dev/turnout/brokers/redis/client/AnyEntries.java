package dev.turnout.brokers.redis.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.turnout.messages.Message;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Any stream entries read back as they were packed. Jazzer can drive it too, as its target class.
 */
public final class AnyEntries {
  private AnyEntries() {}

  /** Each line is an entry, and each comma in it ends a value. */
  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    List<String> lines = List.of(new String(input, StandardCharsets.ISO_8859_1).split("\n", -1));
    List<List<byte[]>> entries = lines.stream().map(AnyEntries::fields).toList();

    List<Message> read = PackedEntryParser.read(packed(entries), "f0");

    assertThat(read).hasSameSizeAs(entries);
    for (int i = 0; i < read.size(); i++) {
      StreamEntry entry = (StreamEntry) read.get(i);
      assertThat(entry.id()).isEqualTo(i + "-0");
      assertThat(entry.fields().toArray()).isEqualTo(entries.get(i).toArray());
      assertThat(entry.body()).isEqualTo(entries.get(i).get(1));
    }
  }

  private static List<byte[]> fields(String line) {
    List<byte[]> fields = new ArrayList<>();
    for (String value : line.split(",", -1)) {
      fields.add(("f" + fields.size()).getBytes(UTF_8));
      fields.add(value.getBytes(StandardCharsets.ISO_8859_1));
    }
    return fields;
  }

  /** As Redis's cmsgpack does: each length in its shortest form. */
  private static byte[] packed(List<List<byte[]>> entries) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    array(out, entries.size());
    for (int i = 0; i < entries.size(); i++) {
      array(out, 2);
      string(out, (i + "-0").getBytes(UTF_8));
      array(out, entries.get(i).size());
      for (byte[] field : entries.get(i)) {
        string(out, field);
      }
    }
    return bytes.toByteArray();
  }

  private static void array(DataOutputStream out, int size) throws IOException {
    if (size < 16) {
      out.write(0x90 | size);
    } else {
      longLength(out, 0xdc, size);
    }
  }

  private static void string(DataOutputStream out, byte[] text) throws IOException {
    if (text.length < 32) {
      out.write(0xa0 | text.length);
    } else if (text.length < 256) {
      out.writeShort(0xd900 | text.length);
    } else {
      longLength(out, 0xda, text.length);
    }
    out.write(text);
  }

  private static void longLength(DataOutputStream out, int tag, int length) throws IOException {
    if (length < 1 << 16) {
      out.write(tag);
      out.writeShort(length);
    } else {
      out.write(tag + 1);
      out.writeInt(length);
    }
  }
}
