package dev.turnout.messages.encoding;

import dev.turnout.messages.MessageLimits;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** A gzip stream that bounds the JDK's recursion on empty members, which can overflow the stack. */
final class SafeGzipStream extends GZIPInputStream {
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
