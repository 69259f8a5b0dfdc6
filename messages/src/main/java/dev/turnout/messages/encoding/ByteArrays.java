package dev.turnout.messages.encoding;

/** Helpers that inspect a byte array without copying it. */
public final class ByteArrays {
  private ByteArrays() {}

  /** The byte at the index. Past the end it is 0, which no parser here accepts. */
  public static byte at(byte[] bytes, int index) {
    return index < bytes.length ? bytes[index] : 0;
  }

  static boolean isDigit(byte b) {
    return b >= '0' && b <= '9';
  }

  // Names are short and mostly differ early, where a plain loop beats Arrays.equals.
  static boolean equal(byte[] bytes, int from, int to, byte[] other) {
    if (to - from != other.length) {
      return false;
    }
    for (int i = 0; i < other.length; i++) {
      if (bytes[from + i] != other[i]) {
        return false;
      }
    }
    return true;
  }

  public static boolean startsWith(byte[] bytes, int from, String ascii) {
    for (int i = 0; i < ascii.length(); i++) {
      if (at(bytes, from + i) != ascii.charAt(i)) {
        return false;
      }
    }
    return true;
  }

  static int skipSpace(byte[] bytes, int from) {
    int at = from;
    while (at < bytes.length && isSpace(bytes[at])) {
      at++;
    }
    return at;
  }

  /** Where the content starts: after a byte order mark and white space. */
  public static int start(byte[] bytes) {
    boolean marked =
        at(bytes, 0) == (byte) 0xEF && at(bytes, 1) == (byte) 0xBB && at(bytes, 2) == (byte) 0xBF;
    return skipSpace(bytes, marked ? 3 : 0);
  }

  /** Where the content ends: before trailing white space. */
  static int end(byte[] bytes) {
    int end = bytes.length;
    while (end > 0 && isSpace(bytes[end - 1])) {
      end--;
    }
    return end;
  }

  private static boolean isSpace(byte b) {
    return b <= ' ' && (b == ' ' || b == '\n' || b == '\r' || b == '\t');
  }
}
