package dev.turnout.messages.encoding;

import dev.turnout.messages.MessageLimits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.InflaterInputStream;

/** Undoes the compression, base64 and escaping of a body. The message itself is never changed. */
public final class BodyDecoder {
  /** How gzip, and zlib at each of its four levels, begin in base64. */
  private static final List<String> PACKED_IN_BASE64 = List.of("H4sI", "eA", "eF", "eJ", "eN");

  private static final byte ZLIB = 0x78;

  private BodyDecoder() {}

  /**
   * Decompresses gzip and zlib. Most brokers have no field that names an encoding, so this goes by
   * the first bytes, with which no JSON or {@code serialize()} text can start.
   */
  public static byte[] unpack(byte[] body) {
    if (body.length > MessageLimits.BODY_BYTES) {
      throw UnreadableException.tooLarge();
    }
    byte[] bytes = isPackedInBase64(body) ? fromBase64(body) : body;
    boolean gzip = ByteArrays.at(bytes, 0) == 0x1f && ByteArrays.at(bytes, 1) == (byte) 0x8b;
    if (!gzip && ByteArrays.at(bytes, 0) != ZLIB) {
      return bytes;
    }
    InputStream packed = new ByteArrayInputStream(bytes);
    try (InputStream in = gzip ? new SafeGzipStream(packed) : new InflaterInputStream(packed)) {
      byte[] plain = in.readNBytes(MessageLimits.BODY_BYTES);
      if (in.read() >= 0) {
        throw UnreadableException.tooLarge();
      }
      return plain;
    } catch (IOException e) {
      throw UnreadableException.malformed();
    }
  }

  private static boolean isPackedInBase64(byte[] body) {
    byte first = ByteArrays.at(body, 0);
    return (first == 'H' || first == 'e')
        && PACKED_IN_BASE64.stream().anyMatch(start -> ByteArrays.startsWith(body, 0, start));
  }

  /** JSON text, from a body that may also be an object in base64. */
  public static byte[] json(byte[] body) {
    return ByteArrays.startsWith(body, 0, "ey") || ByteArrays.startsWith(body, 0, "ew")
        ? fromBase64(body)
        : body;
  }

  /** Decodes base64, also with the line breaks of Ruby's and PHP's encoders. */
  public static byte[] fromBase64(byte[] text) {
    try {
      return Base64.getMimeDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw UnreadableException.malformed();
    }
  }

  /** Returns plain {@code serialize()} text, undoing any base64 and {@code addslashes()}. */
  public static byte[] serialized(byte[] body) {
    byte[] text =
        ByteArrays.at(body, ByteArrays.start(body) + 1) == ':' ? body : unpack(fromBase64(body));
    // No content can come before the first quote, so a backslash there is from addslashes().
    for (int i = 1; i < text.length; i++) {
      if (text[i] == '"') {
        return text[i - 1] == '\\' ? stripSlashes(text) : text;
      }
    }
    return text;
  }

  private static byte[] stripSlashes(byte[] text) {
    byte[] out = new byte[text.length];
    int length = 0;
    int at = 0;
    while (at < text.length) {
      byte b = text[at++];
      if (b == '\\') {
        b = ByteArrays.at(text, at++);
        b = b == '0' ? 0 : b;
      }
      out[length++] = b;
    }
    return Arrays.copyOf(out, length);
  }

  /**
   * A gzip stream that bounds the JDK's recursion on empty members, which can overflow the stack.
   */
  private static final class SafeGzipStream extends GZIPInputStream {
    private int depth;

    SafeGzipStream(InputStream packed) throws IOException {
      super(packed);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
      if (depth == MessageLimits.DEPTH) {
        throw new IOException("too many empty members in a row");
      }
      depth++;
      try {
        return super.read(into, offset, length);
      } finally {
        depth--;
      }
    }
  }
}
