package dev.turnout.messages;

import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;

/** A gzip stream that bounds the JDK's recursion on empty members, which can overflow the stack. */
final class GzipMembers extends GZIPInputStream {
  private int depth;

  GzipMembers(InputStream packed) throws IOException {
    super(packed);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (depth == Limits.DEPTH) {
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
